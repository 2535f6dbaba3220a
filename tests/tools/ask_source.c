/*
 * Keeps one source open, a server or a folder, and answers each line of standard input with a line
 * of JSON. Words are separated by tabs:  list PAGES | fetch ID... | shard ID STAGE INDEX
 */
#include "base/json/writer.h"
#include "base/text/text.h"
#include "sources/files/source.h"
#include "sources/finelog/finelog.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_figures(JsonWriter *json, const char *key, double *figures, size_t count)
{
    json_write_doubles(json, key, &(Doubles){figures, count, count});
}

#define WRITE_FIGURES(json, key, ...)                                                              \
    write_figures(json, key, (double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void write_samples(JsonWriter *json, const MemorySamples *samples)
{
    json_begin_array(json, "samples");
    LIST_EACH (sample, samples)
        WRITE_FIGURES(json, NULL, sample->shard, sample->time, sample->bytes);
    json_end_array(json);
}

static void write_logs(JsonWriter *json, const LogLines *lines)
{
    json_begin_array(json, "logs");
    LIST_EACH (line, lines)
        json_write_string(json, NULL, line->text);
    json_end_array(json);
}

static void write_stage(JsonWriter *json, const Stage *stage)
{
    const StageRow *row = &stage->row;
    json_begin_object(json, stage->name);
    if (stage->has_row)
        WRITE_FIGURES(json, "row", row->status, row->time, row->elapsed, row->items, row->bytes,
                      row->total_shards, row->cpu, row->mem_peak, (double)stage->repeated_rows);
    json_begin_array(json, "attempts");
    LIST_EACH (attempt, &stage->attempts)
        WRITE_FIGURES(json, NULL, attempt->shard, attempt->status, attempt->started,
                      attempt->updated, attempt->cpu, attempt->items, attempt->bytes,
                      attempt->mem_last, attempt->mem_peak);
    json_end_array(json);
    write_samples(json, &stage->samples);
    json_end_object(json);
}

static void write_execution(JsonWriter *json, const Execution *execution)
{
    json_begin_object(json, execution->id);
    json_write_string(json, "state", run_state_name(execution_state(execution)));
    json_write_strings(json, "notes", &execution->notes);
    write_logs(json, &execution->logs);
    json_begin_object(json, "stages");
    LIST_EACH (stage, &execution->stages)
        write_stage(json, stage);
    json_end_object(json);
    json_end_object(json);
}

static int answer_list(JsonWriter *json, Source *source, const char *pages, Error *error)
{
    RunList *list = SHARED_NEW(RunList);
    int status = source->ops->list_runs(list, source, strtoul(pages, NULL, 10), error);
    run_list_sort(list);
    json_write_bool(json, "has_older", list->has_older);
    json_begin_object(json, "runs");
    LIST_EACH (run, &list->runs) {
        json_begin_object(json, run->name);
        json_write_string(json, "job", run->job);
        json_write_string(json, "state", run_state_name(run->state));
        json_write_number(json, "time", run->time);
        json_write_number(json, "cpu", run->cpu);
        json_write_number(json, "mem_peak", run->mem_peak);
        json_end_object(json);
    }
    json_end_object(json);
    shared_release(list);
    return status;
}

static int answer_fetch(JsonWriter *json, Source *source, const Strings *ids, Error *error)
{
    Results *results = SHARED_NEW(Results);
    int status = source->ops->fetch(results, source, ids, error);
    LIST_EACH (execution, &results->executions)
        write_execution(json, *execution);
    shared_release(results);
    return status;
}

static int answer_shard(JsonWriter *json, Source *source, const char **words, Error *error)
{
    Results *results = SHARED_NEW(Results);
    ShardDetail *detail = SHARED_NEW(ShardDetail);
    int status = source->ops->fetch(results, source, &(Strings){words, 1, 1}, error);
    LIST_EACH (execution, &results->executions)
        status = source->ops->fetch_shard(detail, source, *execution,
                                          execution_stage(*execution, words[1]),
                                          (int)strtol(words[2], NULL, 10), error);
    write_samples(json, &detail->samples);
    write_logs(json, &detail->logs);
    shared_release(detail);
    shared_release(results);
    return status;
}

static int answer(JsonWriter *json, Source *source, const Strings *words, Error *error)
{
    Strings rest = {words->items + 1, words->count - 1, words->count - 1};
    if (strcmp(words->items[0], "list") == 0)
        return answer_list(json, source, rest.items[0], error);
    if (strcmp(words->items[0], "shard") == 0)
        return answer_shard(json, source, rest.items, error);
    return answer_fetch(json, source, &rest, error);
}

static void serve(Source *source)
{
    char *request = NULL;
    size_t size = 0;
    while (getline(&request, &size, stdin) > 0) {
        request[strcspn(request, "\n")] = '\0';
        Arena arena = {0};
        Strings words = text_split(&arena, request, '\t');
        Buffer line = {0};
        JsonWriter json = {.out = &line};
        Error error;
        json_begin_object(&json, NULL);
        if (answer(&json, source, &words, &error) < 0)
            json_write_string(&json, "error", error.message);
        json_end_object(&json);
        printf("%.*s\n", (int)strcspn(buffer_text(&line), "\n"), buffer_text(&line));
        (void)fflush(stdout);
        buffer_free(&line);
        arena_free(&arena);
    }
    free(request);
}

int main(int count, char **arguments)
{
    const char *address = arguments[count - 1];
    SourceOptions options = {0};
    Source *source;
    Error error;
    curl_global_init(CURL_GLOBAL_DEFAULT);
    if ((finelog_is_address(address)
             ? finelog_open(&source, address, &options, &error)
             : files_open(&source, &(Strings){&address, 1, 1}, &options, &error)) < 0) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    serve(source);
    source->ops->free(source);
    curl_global_cleanup();
    return 0;
}

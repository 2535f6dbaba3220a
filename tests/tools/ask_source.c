/*
 * Keeps one source open, a server or a folder, and answers each line of standard input with a line
 * of JSON. Words are separated by tabs:  list PAGES | fetch ID... | shard ID STAGE INDEX
 * These two go through a loader:  load ARM... | jobs PAGES SEARCH
 */
#include "base/json/writer.h"
#include "base/text/text.h"
#include "loader/loader.h"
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
    json_begin_array(json, "inputs");
    LIST_EACH (input, &stage->inputs)
        WRITE_FIGURES(json, NULL, input->shard, input->rows, input->bytes, input->sources);
    json_end_array(json);
    json_end_object(json);
}

static void write_execution(JsonWriter *json, const Execution *execution)
{
    json_begin_object(json, execution->id);
    json_write_string(json, "state", run_state_name(execution_state(execution)));
    json_write_strings(json, "notes", &execution->notes);
    write_logs(json, &execution->logs);
    json_write_bool(json, "waiting", execution_is_waiting(execution));
    json_begin_object(json, "counters");
    LIST_EACH (counter, &execution->counters)
        json_write_number(json, counter->name, counter->value);
    json_end_object(json);
    json_begin_array(json, "events");
    LIST_EACH (event, &execution->events)
        json_write_string(json, NULL, event->reason);
    json_end_array(json);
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

static void write_trials(JsonWriter *json, const Arm *arm)
{
    json_begin_array(json, NULL);
    LIST_EACH (trial, &arm->trials) {
        json_begin_object(json, NULL);
        LIST_EACH (execution, &trial->executions)
            write_execution(json, *execution);
        json_end_object(json);
    }
    json_end_array(json);
}

/* The arms, and then any history. */
static int answer_load(JsonWriter *json, Loader *loader, const Strings *arms, Error *error)
{
    const Evidence *evidence;
    if ((arms->count == 1 ? loader_load_alone(&evidence, loader, arms->items[0], error)
                          : loader_load(&evidence, loader, arms, error)) < 0)
        return -1;
    json_begin_array(json, "arms");
    LIST_EACH (arm, &evidence->arms)
        write_trials(json, arm);
    json_end_array(json);
    json_begin_array(json, "history");
    if (evidence->arms.items[0].history)
        write_trials(json, evidence->arms.items[0].history);
    json_end_array(json);
    shared_release(evidence);
    return 0;
}

static int answer_jobs(JsonWriter *json, Loader *loader, const char **words, Error *error)
{
    const JobList *list;
    if (loader_list_jobs(&list, loader, words[1], strtoul(words[0], NULL, 10), error) < 0)
        return -1;
    json_write_bool(json, "has_older", list->has_older);
    json_begin_array(json, "jobs");
    LIST_EACH (job, &list->jobs) {
        const Job *baseline = job_list_baseline(list, job);
        json_begin_object(json, NULL);
        json_write_string(json, "name", job->name);
        json_write_string(json, "owner", job->owner);
        json_write_string(json, "arm", job->arm);
        json_write_string(json, "state", run_state_name(job->state));
        json_write_number(json, "executions", (double)job->runs.count);
        json_write_number(json, "failures", (double)job->failures);
        json_write_number(json, "cpu", job->cpu);
        json_write_string(json, "baseline", baseline ? baseline->name : NULL);
        json_end_object(json);
    }
    json_end_array(json);
    shared_release(list);
    return 0;
}

static int answer(JsonWriter *json, Source *source, Loader *loader, const Strings *words,
                  Error *error)
{
    Strings rest = {words->items + 1, words->count - 1, words->count - 1};
    if (strcmp(words->items[0], "list") == 0)
        return answer_list(json, source, rest.items[0], error);
    if (strcmp(words->items[0], "load") == 0)
        return answer_load(json, loader, &rest, error);
    if (strcmp(words->items[0], "jobs") == 0)
        return answer_jobs(json, loader, rest.items, error);
    if (strcmp(words->items[0], "shard") == 0)
        return answer_shard(json, source, rest.items, error);
    return answer_fetch(json, source, &rest, error);
}

static void serve(Source *source, Loader *loader)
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
        if (answer(&json, source, loader, &words, &error) < 0)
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
    Loader *loader = NULL;
    if (loader_new(&loader, &(LoaderOptions){.sources = {&address, 1, 1}}, &error) == 0)
        serve(source, loader);
    loader_free(loader);
    source->ops->free(source);
    curl_global_cleanup();
    return 0;
}

#include "sources/files/gather.h"

#include "base/os/threads.h"
#include "sources/files/account.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A batch bounds the memory in use, and the work that is wasted after an error. */
enum { BATCH = 256, MOST_NOTES = 20 };

typedef struct Gathering {
    const FileAccess *access;
    Arena scratch;
    FileJob *jobs;
    Results *results;
    SeriesSet *series;
    const char *label;
    Map runs_by_name; /* "" is the run of the files that name none */
    RowSet rows;
    size_t row_count;
    size_t more_notes;
    Account account;
    Map by_fingerprint; /* an index among the files that were read */
} Gathering;

/* Rows go straight into the one RowSet, so only files that hold none are read ahead. */
static void read_ahead(size_t index, size_t worker, void *payload)
{
    (void)worker;
    Gathering *gathering = payload;
    if (gathering->jobs[index].input->is_metrics)
        file_job_run(&gathering->jobs[index], gathering->access, NULL);
}

/* Returns the index that a file's run has in the set. */
static size_t take_run(Gathering *gathering, SeriesRun run)
{
    SeriesSet *set = gathering->series;
    const char *key = arena_strdup(&gathering->scratch, run.name ? run.name : "");
    size_t index = map_index(&gathering->scratch, &gathering->runs_by_name, key, set->runs.count);
    if (!run.name)
        run.name = gathering->label;
    series_runs_describe(&set->runs, &set->shared.arena, index, &run);
    return index;
}

static int take_series(Gathering *gathering, Reading *reading, Error *error)
{
    if (reading->series.count == 0)
        return 0;
    /* A file that said nothing of its run still has one. */
    reading_describe_run(reading, &(SeriesRun){.time = NAN});
    LIST(size_t) indexes = {0};
    LIST_EACH (run, &reading->runs)
        LIST_PUSH(reading->arena, &indexes, take_run(gathering, *run));
    if (reading->arena->failed || !indexes.items)
        return error_no_memory(error);
    LIST_EACH (series, &reading->series) {
        LIST_EACH (process, &series->processes)
            process->run = indexes.items[process->run];
        LIST_EACH (run, &series->failed_runs)
            *run = indexes.items[*run];
        if (series_set_add(gathering->series, series, error))
            return -1;
    }
    return 0;
}

bool gather_is_launch(const char *path)
{
    for (const char *at = path; *at; at++) {
        if (!isupper((unsigned char)*at) || at[1] != '/' || (at > path && at[-1] != '/'))
            continue;
        size_t digits = strspn(at + 2, "0123456789");
        if (digits > 0 && at[2 + digits] == '/')
            return true;
    }
    return false;
}

static void add_note(Gathering *gathering, const Reading *reading, const char *note)
{
    Results *results = gathering->results;
    if (results->notes.count >= MOST_NOTES)
        gathering->more_notes++;
    else if (reading->notes_are_of_run)
        strings_add(&results->shared.arena, &results->notes, "%s", note);
    else
        strings_add(&results->shared.arena, &results->notes, "%s: %s", reading->path, note);
}

/* A copy would pass for a repeat without noise. Those that ab_test.py pools stay. */
static bool leave_out_copy(Gathering *gathering, const FileJob *job)
{
    Arena *scratch = &gathering->scratch;
    const Strings *files = &gathering->results->files;
    if (!job->fingerprint || job->reading.runs_by_name.count > 0)
        return false;
    const char *key = arena_printf(scratch, "%" PRIx64, job->fingerprint);
    size_t original = map_index(scratch, &gathering->by_fingerprint, key, files->count);
    if (original >= files->count)
        return false;
    bool is_kept = job->input->is_metrics || gather_is_launch(job->input->path);
    add_note(gathering, &job->reading,
             arena_printf(scratch, "it holds the very samples of %s, %s", files->items[original],
                          is_kept ? "which now count twice" : "so it was left out"));
    return !is_kept;
}

static int take_job(Gathering *gathering, FileJob *job, Error *error)
{
    if (!job->is_done)
        file_job_run(job, gathering->access, &gathering->rows);
    if (job->status) {
        *error = job->error;
        return -1;
    }
    const Reading *reading = &job->reading;
    if (account_take(&gathering->account, &gathering->scratch, job, error))
        return -1;
    if (reading->passed_over)
        return 0;

    Results *results = gathering->results;
    Arena *arena = &results->shared.arena;
    if (!leave_out_copy(gathering, job) && take_series(gathering, &job->reading, error))
        return error_prefix(error, "%s", reading->path);
    LIST_EACH (note, &reading->notes)
        add_note(gathering, reading, *note);
    gathering->series->from_metrics_json |= reading->has_scenarios;
    gathering->row_count += reading->row_count;
    LIST_PUSH(arena, &results->files, arena_strdup(arena, job->input->path));
    return 0;
}

static int read_batch(Gathering *gathering, const InputFile *inputs, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        gathering->jobs[i].input = &inputs[i];
        gathering->jobs[i].is_done = false;
    }
    if (count > 1 && (inputs[0].is_metrics || inputs[0].tells_failures))
        parallel_for(count, gathering->access->options->threads, read_ahead, gathering);
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        if (status == 0)
            status = take_job(gathering, &gathering->jobs[i], error);
        arena_free(&gathering->jobs[i].arena);
    }
    return status;
}

static int finish(Gathering *gathering, const InputFiles *inputs, const char *label, Error *error)
{
    Results *results = gathering->results;
    if (gathering->row_count > 0 &&
        row_set_finish(&results->executions, results, &gathering->rows, NAN, error))
        return -1;
    if (gathering->series->series.count > 0 && shared_hold(results, gathering->series))
        results->series = gathering->series;
    Account *account = &gathering->account;
    Arena *arena = &results->shared.arena;
    if (gathering->more_notes)
        strings_add(arena, &results->notes, "there are %zu more notes on files",
                    gathering->more_notes);
    account_note(account, arena, &results->notes);
    if (arena_check(arena, error) || arena_check(&gathering->scratch, error) ||
        account_for_lost(account, gathering->series, gathering->row_count > 0, error))
        return -1;
    if (results->series || results->executions.count > 0)
        return 0;

    if (gathering->row_count > 0)
        return error_set(
            error, ERROR_NOT_FOUND,
            "%s holds only log rows or shuffle rows; stage or worker rows are needed too", label);
    if (inputs->all.count == 1 && !inputs->all.items[0].in_tree && account->passed_over.count)
        return error_set(error, ERROR_NOT_FOUND, "%s: %s", account->passed_over.items->path,
                         account->passed_over.items->why);
    if (results->notes.count == 0)
        return error_set(error, ERROR_NOT_FOUND, "no results in %s", label);
    return error_set(error, ERROR_NOT_FOUND, "no results in %s; %s", label,
                     *LIST_LAST(&results->notes));
}

static int read_all(Gathering *gathering, const InputFiles *inputs, const char *label, Error *error)
{
    size_t count = inputs->all.count;
    gathering->jobs = ARENA_NEW(&gathering->scratch, FileJob, count < BATCH ? count : BATCH);
    if (!gathering->jobs || !gathering->results || !gathering->series)
        return error_no_memory(error);
    strings_add_all(&gathering->results->shared.arena, &gathering->results->notes, &inputs->notes);
    for (size_t i = 0; i < count; i += BATCH)
        if (read_batch(gathering, inputs->all.items + i, count - i < BATCH ? count - i : BATCH,
                       error))
            return -1;
    return finish(gathering, inputs, label, error);
}

int gather_results(const Results **out, const InputFiles *inputs, const char *label, Error *error)
{
    Gathering gathering = {.access = inputs->access,
                           .label = label,
                           .results = SHARED_NEW(Results),
                           .series = SHARED_NEW(SeriesSet)};
    int status = read_all(&gathering, inputs, label, error);
    *out = status ? NULL : shared_retain(gathering.results);
    shared_release(gathering.results);
    shared_release(gathering.series);
    row_set_free(&gathering.rows);
    arena_free(&gathering.scratch);
    return status;
}

int gather_paths(const Results **out, const FileAccess *access, const Strings *paths, Error *error)
{
    InputFiles inputs = {.access = access};
    int status = 0;
    *out = NULL;
    for (size_t i = 0; status == 0 && i < paths->count; i++)
        status = inputs_add(&inputs, paths->items[i], error);
    if (status == 0)
        status = gather_results(out, &inputs, strings_join(&inputs.arena, paths, ", "), error);
    arena_free(&inputs.arena);
    return status;
}

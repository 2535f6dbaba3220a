/* Reads files on several threads, and pools what they hold in their order. */
#include "base/os/threads.h"
#include "base/text/text.h"
#include "sources/files/inputs.h"
#include "sources/readers/reader.h"

#include <math.h>
#include <string.h>

/* A batch bounds the memory in use, and the work that is wasted after an error. */
enum { BATCH = 256, MOST_NOTES = 20 };

typedef struct Job {
    const Input *input;
    Arena arena;
    Reading reading;
    bool is_done;
    int status;
    Error error;
} Job;

typedef struct Pool {
    const SourceOptions *options;
    Job *jobs;
    Results *results;
    SeriesSet *series;
    RowSet rows;
    size_t row_count;
    size_t more_notes;
    size_t passed_over;
    const char *first_passed_over; /* "path: why" */
    size_t empty_metrics;
} Pool;

static void run_job(Job *job, const SourceOptions *options, RowSet *rows)
{
    const Input *input = job->input;
    bool is_piped = !input->memory && strcmp(input->path, "-") == 0;
    job->reading = (Reading){.path = is_piped ? "standard input" : input->path,
                             .path_in_tree = input->in_tree,
                             .must_be_results = !input->in_tree || input->is_metrics,
                             .is_on_disk = !input->memory && !is_piped,
                             .split = options->split,
                             .arena = &job->arena,
                             .rows = rows};
    Buffer bytes = {0};
    job->status = cancel_check(options->cancel, &job->error);
    if (input->memory)
        buffer_append(&bytes, input->memory->bytes, input->memory->length);
    else if (job->status == 0)
        job->status = file_read(&bytes, input->path, options->cancel, &job->error);
    if (job->status == 0)
        job->status =
            buffer_check(&bytes, &job->error) || reading_run(&job->reading, &bytes, &job->error);
    buffer_free(&bytes);
    job->is_done = true;
}

/* Rows go straight into the one RowSet, so only files that hold none are read ahead. */
static void read_ahead(size_t index, size_t worker, void *payload)
{
    (void)worker;
    Pool *pool = payload;
    if (pool->jobs[index].input->is_metrics)
        run_job(&pool->jobs[index], pool->options, NULL);
}

static int take_nothing(Pool *pool, const Job *job, Error *error)
{
    const Reading *reading = &job->reading;
    if (reading->must_be_results && !reading->is_harmless)
        return error_set(error, job->input->in_tree ? ERROR_INPUT : ERROR_NOT_FOUND, "%s: %s",
                         reading->path, reading->passed_over);
    if (reading->has_scenarios && job->input->is_metrics)
        pool->empty_metrics++;
    else if (pool->passed_over++ == 0)
        pool->first_passed_over = arena_printf(&pool->results->shared.arena, "%s: %s",
                                               reading->path, reading->passed_over);
    return 0;
}

static int take_job(Pool *pool, Job *job, Error *error)
{
    if (!job->is_done)
        run_job(job, pool->options, &pool->rows);
    if (job->status) {
        *error = job->error;
        return -1;
    }
    const Reading *reading = &job->reading;
    if (reading->passed_over)
        return take_nothing(pool, job, error);

    Results *results = pool->results;
    Arena *arena = &results->shared.arena;
    LIST_EACH (series, &reading->series)
        if (series_set_add(pool->series, series, error))
            return error_prefix(error, "%s", reading->path);
    LIST_EACH (note, &reading->notes) {
        if (results->notes.count < MOST_NOTES)
            strings_add(arena, &results->notes, "%s: %s", reading->path, *note);
        else
            pool->more_notes++;
    }
    pool->series->from_metrics_json |= reading->has_scenarios;
    pool->row_count += reading->row_count;
    LIST_PUSH(arena, &results->files, arena_strdup(arena, job->input->path));
    return 0;
}

static int read_batch(Pool *pool, const Input *inputs, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        pool->jobs[i].input = &inputs[i];
        pool->jobs[i].is_done = false;
    }
    if (count > 1 && inputs[0].is_metrics)
        parallel_for(count, pool->options->threads, read_ahead, pool);
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        status = status ? status : take_job(pool, &pool->jobs[i], error);
        arena_free(&pool->jobs[i].arena);
    }
    return status;
}

static void note_the_rest(Pool *pool)
{
    Arena *arena = &pool->results->shared.arena;
    Strings *notes = &pool->results->notes;
    if (pool->more_notes)
        strings_add(arena, notes, "there are %zu more notes on files", pool->more_notes);
    if (pool->empty_metrics)
        strings_add(arena, notes, "passed over %zu metrics.json file%s without metrics",
                    pool->empty_metrics, text_plural(pool->empty_metrics));
    if (pool->passed_over == 1)
        strings_add(arena, notes, "passed over %s", pool->first_passed_over);
    else if (pool->passed_over > 1)
        strings_add(arena, notes, "passed over %zu files without results, such as %s",
                    pool->passed_over, pool->first_passed_over);
}

static int finish(Pool *pool, const Inputs *inputs, const char *label, Error *error)
{
    Results *results = pool->results;
    if (pool->row_count > 0 &&
        row_set_finish(&results->executions, results, &pool->rows, NAN, error))
        return -1;
    if (pool->series->series.count > 0 && shared_hold(results, pool->series))
        results->series = pool->series;
    note_the_rest(pool);
    if (arena_check(&results->shared.arena, error))
        return -1;
    if (results->series || results->executions.count > 0)
        return 0;

    if (pool->row_count > 0)
        return error_set(error, ERROR_NOT_FOUND,
                         "%s holds only log rows; stage or worker rows are needed too", label);
    if (inputs->all.count == 1 && !inputs->all.items[0].in_tree && pool->first_passed_over)
        return error_set(error, ERROR_NOT_FOUND, "%s", pool->first_passed_over);
    const char *why = results->notes.count ? *LIST_LAST(&results->notes) : NULL;
    return error_set(error, ERROR_NOT_FOUND, "no results in %s%s%s", label, why ? "; " : "",
                     why ? why : "");
}

int inputs_read(const Results **out, const Inputs *inputs, const char *label,
                const SourceOptions *options, Error *error)
{
    Arena scratch = {0};
    size_t count = inputs->all.count;
    Pool pool = {.options = options,
                 .jobs = ARENA_NEW(&scratch, Job, count < BATCH ? count : BATCH),
                 .results = SHARED_NEW(Results),
                 .series = SHARED_NEW(SeriesSet)};
    int status = -1;
    if (pool.jobs && pool.results && pool.series) {
        strings_add_all(&pool.results->shared.arena, &pool.results->notes, &inputs->notes);
        status = 0;
        for (size_t i = 0; status == 0 && i < count; i += BATCH)
            status = read_batch(&pool, inputs->all.items + i, count - i < BATCH ? count - i : BATCH,
                                error);
        status = status ? status : finish(&pool, inputs, label, error);
    } else {
        error_no_memory(error);
    }
    *out = status ? NULL : shared_retain(pool.results);
    shared_release(pool.results);
    shared_release(pool.series);
    row_set_free(&pool.rows);
    arena_free(&scratch);
    return status;
}

#include "sources/files/gather.h"

#include "base/os/threads.h"
#include "base/text/encoding.h"
#include "base/text/text.h"
#include "sources/readers/detect.h"
#include "sources/readers/lines.h"

#include <math.h>
#include <string.h>

/* A batch bounds the memory in use, and the work that is wasted after an error. */
enum { BATCH = 256, MOST_NOTES = 20 };

typedef struct FileJob {
    const InputFile *input;
    Arena arena;
    Reading reading;
    bool is_done;
    bool is_stub; /* its name promises results, but it ends before it could hold any */
    int status;
    Error error;
} FileJob;

typedef struct PassedFile {
    const char *path;
    const char *why;
    const char *kind; /* see kind_of */
    bool is_stub;
} PassedFile;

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
    LIST(PassedFile) passed_over;
    Map kinds_with_series;
    size_t empty_metrics;
} Gathering;

/* An archive knows no "..", so the path is shortened where that is possible. */
static const char *path_beside(Arena *arena, const char *path, const char *relative)
{
    const char *folder = arena_strndup(arena, path, (size_t)(basename(path) - path));
    size_t length = strlen(folder);
    if (text_starts_with(relative, "../") && length > 1 && !text_ends_with(folder, "./")) {
        const char *slash = memrchr(folder, '/', length - 1);
        length = slash ? (size_t)(slash + 1 - folder) : 0;
        relative += strlen("../");
    }
    return arena_printf(arena, "%.*s%s", (int)length, folder, relative);
}

static int read_beside(const char **text, Reading *reading, const char *relative_path, Error *error)
{
    const Mounts *mounts = reading->place;
    const char *path = path_beside(reading->arena, reading->path, relative_path);
    *text = NULL;
    if (!mounts_look(mounts, path).exists)
        return 0;
    Buffer bytes = {0};
    int status = mounts_read(&bytes, mounts, path, NULL, error);
    if (status == 0 && encoding_decode(&bytes, error))
        status = error_prefix(error, "%s", path);
    *text = buffer_move_to(reading->arena, &bytes);
    return status;
}

static bool is_stub(const Reading *reading, const char *text)
{
    const char *name = basename(reading->path);
    text += strspn(text, " \t\n");
    if (strcasestr(name, ".csv") || strcasestr(name, ".tsv"))
        return !*line_next(text);
    /* An empty .jsonl is what a query prints when it finds no rows. */
    return !*text && !strcasestr(name, ".jsonl") &&
           (strcasestr(name, ".json") || strcasestr(name, ".bench"));
}

static void run_job(FileJob *job, const FileAccess *access, RowSet *rows)
{
    const InputFile *input = job->input;
    const Cancel *cancel = access->options->cancel;
    job->reading = (Reading){.path = strcmp(input->path, "-") == 0 ? "standard input" : input->path,
                             .path_in_tree = input->in_tree,
                             .must_be_results = !input->in_tree || input->is_metrics,
                             .split = access->options->split,
                             .read_beside = strcmp(input->path, "-") == 0 ? NULL : read_beside,
                             .place = access->mounts,
                             .arena = &job->arena,
                             .rows = rows};
    Buffer bytes = {0};
    job->status = cancel_check(cancel, &job->error) ||
                  mounts_read(&bytes, access->mounts, input->path, cancel, &job->error) ||
                  detect_and_read(&job->reading, &bytes, &job->error);
    job->is_stub = job->reading.passed_over && !job->reading.is_harmless &&
                   is_stub(&job->reading, buffer_text(&bytes));
    buffer_free(&bytes);
    job->is_done = true;
}

/* Repeats of one measurement have paths that differ only in their digits, as 1/go.txt and 2/go.txt.
 */
static const char *kind_of(Arena *arena, const FileJob *job)
{
    Buffer kind = {0};
    if (job->input->in_tree && !job->input->is_metrics && !job->reading.has_scenarios)
        for (const char *at = job->input->in_tree; *at; at++)
            if (*at < '0' || *at > '9')
                buffer_putc(&kind, *at);
    return buffer_move_to(arena, &kind);
}

/* Rows go straight into the one RowSet, so only files that hold none are read ahead. */
static void read_ahead(size_t index, size_t worker, void *payload)
{
    (void)worker;
    Gathering *gathering = payload;
    if (gathering->jobs[index].input->is_metrics)
        run_job(&gathering->jobs[index], gathering->access, NULL);
}

static int take_nothing(Gathering *gathering, const FileJob *job, Error *error)
{
    const Reading *reading = &job->reading;
    if (reading->must_be_results && !reading->is_harmless)
        return error_set(error, job->input->in_tree ? ERROR_INPUT : ERROR_NOT_FOUND, "%s: %s",
                         reading->path, reading->passed_over);
    if (reading->has_scenarios && job->input->is_metrics) {
        gathering->empty_metrics++;
        return 0;
    }
    Arena *arena = &gathering->scratch;
    LIST_PUSH(arena, &gathering->passed_over,
              (PassedFile){reading->path, arena_strdup(arena, reading->passed_over),
                           kind_of(arena, job), job->is_stub});
    return arena_check(arena, error);
}

/* Returns the index that a file's run has in the set. */
static size_t take_run(Gathering *gathering, SeriesRun run)
{
    SeriesSet *set = gathering->series;
    const char *key = run.name ? run.name : "";
    size_t index = map_get(&gathering->runs_by_name, key);
    if (index == MAP_MISSING) {
        index = set->runs.count;
        map_put(&gathering->scratch, &gathering->runs_by_name,
                arena_strdup(&gathering->scratch, key), index);
    }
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

static int take_job(Gathering *gathering, FileJob *job, Error *error)
{
    if (!job->is_done)
        run_job(job, gathering->access, &gathering->rows);
    if (job->status) {
        *error = job->error;
        return -1;
    }
    const Reading *reading = &job->reading;
    if (reading->passed_over)
        return take_nothing(gathering, job, error);

    Results *results = gathering->results;
    Arena *arena = &results->shared.arena;
    if (take_series(gathering, &job->reading, error))
        return error_prefix(error, "%s", reading->path);
    LIST_EACH (note, &reading->notes) {
        if (results->notes.count < MOST_NOTES)
            strings_add(arena, &results->notes, "%s: %s", reading->path, *note);
        else
            gathering->more_notes++;
    }
    const char *kind = kind_of(&gathering->scratch, job);
    if (*kind && reading->series.count > 0)
        map_put(&gathering->scratch, &gathering->kinds_with_series, kind, 0);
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
    if (count > 1 && inputs[0].is_metrics)
        parallel_for(count, gathering->access->options->threads, read_ahead, gathering);
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        if (status == 0)
            status = take_job(gathering, &gathering->jobs[i], error);
        arena_free(&gathering->jobs[i].arena);
    }
    return status;
}

static void note_the_rest(Gathering *gathering)
{
    Arena *arena = &gathering->results->shared.arena;
    Strings *notes = &gathering->results->notes;
    if (gathering->more_notes)
        strings_add(arena, notes, "there are %zu more notes on files", gathering->more_notes);
    if (gathering->empty_metrics)
        strings_add(arena, notes, "passed over %zu metrics.json file%s without metrics",
                    gathering->empty_metrics, text_plural(gathering->empty_metrics));
    Strings passed_over = {0};
    LIST_EACH (file, &gathering->passed_over)
        LIST_PUSH(&gathering->scratch, &passed_over,
                  arena_printf(&gathering->scratch, "%s: %s", file->path, file->why));
    if (passed_over.count == 1)
        strings_add(arena, notes, "passed over %s", passed_over.items[0]);
    else if (passed_over.count > 1)
        strings_add(arena, notes, "passed over %zu files without results: %s", passed_over.count,
                    input_name_some(&gathering->scratch, &passed_over, "; "));
}

/* A file that should have held results marks a run that stopped, so that the rest cannot pass. */
static int account_for_lost(Gathering *gathering, Error *error)
{
    LIST_EACH (file, &gathering->passed_over) {
        if (!file->is_stub && map_get(&gathering->kinds_with_series, file->kind) == MAP_MISSING)
            continue;
        if (gathering->row_count > 0)
            return error_set(error, ERROR_INPUT, "%s: %s", file->path, file->why);
        Series lost = {.metric = FAILURE_METRIC,
                       .unit = "",
                       .dimensions = {&(Dimension){"file", file->path}, 1, 1},
                       .ending = ENDING_STOPPED,
                       .failure =
                           arena_printf(&gathering->scratch, "%s should hold results, but %s",
                                        file->path, file->why)};
        if (gathering->series->series.count > 0 && series_set_add(gathering->series, &lost, error))
            return -1;
    }
    return 0;
}

static int finish(Gathering *gathering, const InputFiles *inputs, const char *label, Error *error)
{
    Results *results = gathering->results;
    if (gathering->row_count > 0 &&
        row_set_finish(&results->executions, results, &gathering->rows, NAN, error))
        return -1;
    if (gathering->series->series.count > 0 && shared_hold(results, gathering->series))
        results->series = gathering->series;
    note_the_rest(gathering);
    if (arena_check(&results->shared.arena, error) || arena_check(&gathering->scratch, error) ||
        account_for_lost(gathering, error))
        return -1;
    if (results->series || results->executions.count > 0)
        return 0;

    if (gathering->row_count > 0)
        return error_set(
            error, ERROR_NOT_FOUND,
            "%s holds only log rows or shuffle rows; stage or worker rows are needed too", label);
    if (inputs->all.count == 1 && !inputs->all.items[0].in_tree && gathering->passed_over.count)
        return error_set(error, ERROR_NOT_FOUND, "%s: %s", gathering->passed_over.items->path,
                         gathering->passed_over.items->why);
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

#include "sources/files/job.h"

#include "base/text/encoding.h"
#include "base/text/text.h"
#include "model/series_copies.h"
#include "sources/readers/detect.h"
#include "sources/readers/lines.h"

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
    /* JMH writes an empty list when every benchmark failed, as a query does that finds no rows. */
    if (reading->is_harmless)
        return *text == '[' &&
               strcasestr(reading->path_in_tree ? reading->path_in_tree : name, "jmh");
    if (strcasestr(name, ".csv") || strcasestr(name, ".tsv"))
        return !*line_next(text);
    if (*text)
        return reading->is_emptied;
    return !strcasestr(name, ".jsonl") && (strcasestr(name, ".json") || strcasestr(name, ".bench"));
}

/* The figures are in the metrics.json files, and a broken report must not keep them unread. */
static void keep_only_failures(FileJob *job)
{
    Reading *reading = &job->reading;
    size_t kept = 0;
    LIST_EACH (series, &reading->series)
        if (series->failure)
            reading->series.items[kept++] = *series;
    reading->series.count = kept;
    reading->notes.count = 0;
    reading->passed_over = NULL;
    if (job->status && job->error.kind != ERROR_CANCELLED) {
        reading_pass_over(reading, "failed tests are unknown: %s", job->error.message);
        job->status = 0;
    }
}

void file_job_run(FileJob *job, const FileAccess *access, RowSet *rows)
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
                             .rows = input->tells_failures ? NULL : rows};
    Buffer bytes = {0};
    job->status = cancel_check(cancel, &job->error) ||
                  mounts_read(&bytes, access->mounts, input->path, cancel, &job->error) ||
                  detect_and_read(&job->reading, &bytes, &job->error);
    if (input->tells_failures)
        keep_only_failures(job);
    const Reading *reading = &job->reading;
    job->is_stub = reading->passed_over && is_stub(reading, buffer_text(&bytes));
    job->fingerprint = series_fingerprint(reading->series.items, reading->series.count);
    buffer_free(&bytes);
    job->is_done = true;
}

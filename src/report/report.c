#include "report/report.h"

#include "base/os/file.h"
#include "loader/snapshot/snapshot.h"
#include "report/csv/csv.h"
#include "report/html/html.h"
#include "report/json/json.h"
#include "report/markdown/markdown.h"
#include "report/txt/txt.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void (*const WRITERS[FORMAT_COUNT])(Buffer *out, Outline *outline) = {
    [FORMAT_TXT] = write_txt,   [FORMAT_MD] = write_markdown, [FORMAT_CSV] = write_csv,
    [FORMAT_JSON] = write_json, [FORMAT_HTML] = write_html,
};

int report_write(Buffer *out, const Report *report, Error *error)
{
    const Comparison *comparison = report->comparison;
    if (report->format == FORMAT_SNAPSHOT)
        return snapshot_write(out, comparison->evidence, &comparison->settings, report->marks,
                              error);
    Outline *outline;
    if (outline_new(&outline, report, error) < 0)
        return -1;
    WRITERS[report->format](out, outline);
    int status = arena_check(&outline->shared.arena, error) < 0 ? -1 : buffer_check(out, error);
    shared_release(outline);
    return status;
}

/* By device and inode, so that neither a link nor another spelling gets past. */
static bool is_input(const char *path, const Evidence *evidence)
{
    struct stat target;
    if (strcmp(path, "-") == 0 || stat(path, &target) < 0 || !S_ISREG(target.st_mode))
        return false;
    LIST_EACH (input, &evidence->inputs) {
        struct stat source;
        int status =
            strcmp(*input, "-") == 0 ? fstat(STDIN_FILENO, &source) : stat(*input, &source);
        if (status == 0 && source.st_dev == target.st_dev && source.st_ino == target.st_ino)
            return true;
    }
    return false;
}

int report_save(const char *path, const Report *report, Error *error)
{
    if (is_input(path, report->comparison->evidence))
        return error_set(error, ERROR_USAGE,
                         "%s is an input of this comparison; choose another name", path);
    Buffer text = {0};
    int status = report_write(&text, report, error);
    if (status == 0)
        status = file_write(path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    return status;
}

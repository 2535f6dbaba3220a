#include "report/report.h"

#include "base/os/file.h"
#include "loader/snapshot/snapshot.h"
#include "report/csv/csv.h"
#include "report/html/html.h"
#include "report/inputs.h"
#include "report/json/json.h"
#include "report/markdown/markdown.h"
#include "report/txt/txt.h"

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

/* Only a reopened snapshot is loaded by one argument. It holds nothing that the new one lacks. */
static bool saves_snapshot_back(const char *path, const Report *report)
{
    const Strings *arguments = &report->comparison->evidence->arguments;
    return report->format == FORMAT_SNAPSHOT && arguments->count == 1 &&
           file_is_same(path, arguments->items[0]);
}

int report_save(const char *path, const Report *report, Error *error)
{
    if (!saves_snapshot_back(path, report) &&
        inputs_contain(&report->comparison->evidence->inputs, path))
        return error_set(error, ERROR_USAGE,
                         "%s is an input of this comparison; choose another name", path);
    Buffer text = {0};
    int status = report_write(&text, report, error);
    if (status == 0)
        status = file_write(path, buffer_text(&text), text.length, error);
    buffer_free(&text);
    return status;
}

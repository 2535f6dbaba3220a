#include "report/report.h"

#include "base/os/file.h"
#include "base/text/shell.h"
#include "loader/snapshot/snapshot.h"
#include "report/outline.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *extensions[2];
    void (*write)(Buffer *out, Outline *outline);
} formats[] = {
    [FORMAT_TXT] = {"txt", {".txt", ".text"}, write_txt},
    [FORMAT_MD] = {"md", {".md", ".markdown"}, write_markdown},
    [FORMAT_CSV] = {"csv", {".csv"}, write_csv},
    [FORMAT_JSON] = {"json", {".json"}, write_json},
    [FORMAT_HTML] = {"html", {".html", ".htm"}, write_html},
    [FORMAT_SNAPSHOT] = {"snapshot", {".abscope"}, NULL},
};

const char *format_name(Format format)
{
    return formats[format].name;
}

bool format_parse(Format *format, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(formats[i].name, name) == 0) {
            *format = (Format)i;
            return true;
        }
    }
    return false;
}

bool format_of_path(Format *format, const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++) {
        for (size_t j = 0; j < COUNT_OF(formats[i].extensions) && formats[i].extensions[j]; j++) {
            if (strcasecmp(formats[i].extensions[j], extension) == 0) {
                *format = (Format)i;
                return true;
            }
        }
    }
    return false;
}

int report_write(Buffer *out, const Report *report, Error *error)
{
    const Comparison *comparison = report->comparison;
    if (report->format == FORMAT_SNAPSHOT)
        return snapshot_write(out, comparison->evidence, &comparison->settings, report->marks,
                              error);
    Outline *outline;
    if (outline_new(&outline, report, error) < 0)
        return -1;
    formats[report->format].write(out, outline);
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

static void add_flag(Buffer *out, const char *name, const char *value)
{
    if (!value || !*value)
        return;
    buffer_printf(out, " --%s%c", name, *value == '-' ? '=' : ' ');
    shell_quote(out, value);
}

void report_command(Buffer *out, const Report *report)
{
    Arena scratch = {0};
    buffer_puts(out, "abscope report");
    const Evidence *evidence = report->comparison->evidence;
    Assignments settings = settings_all(&scratch, &report->comparison->settings);
    Assignments defaults = settings_defaults(&scratch);
    LIST_EACH (setting, &settings) {
        bool is_default = assignments_contain(&defaults, setting);
        if (is_default && !strings_contain(&evidence->presets, setting->name))
            continue;
        if (strcmp(setting->name, "no-default-ignores") == 0)
            buffer_printf(out, " --%s%s", setting->name, is_default ? "=false" : "");
        else
            add_flag(out, setting->name, setting->value);
    }
    if (report->view != VIEW_ALL)
        add_flag(out, "view", view_name(report->view));
    /* The arrangement of any other table means nothing to the view that the command writes. */
    if (!report->table && !report->pane) {
        add_flag(out, "filter", report->arrangement.filter);
        add_flag(out, "sort", report->arrangement.sort);
    }
    if (report->format != FORMAT_TXT)
        add_flag(out, "format", format_name(report->format));
    if (report->format == FORMAT_MD)
        add_flag(out, "marker", report->marker);
    LIST_EACH (argument, &evidence->arguments) {
        buffer_putc(out, ' ');
        shell_quote(out, *argument);
    }
    out->failed = out->failed || scratch.failed;
    arena_free(&scratch);
}

#include "report/command.h"

#include "base/text/shell.h"

#include <string.h>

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
    if (report->view)
        add_flag(out, "view", report->view->name);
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

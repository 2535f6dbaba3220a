#include "report/request.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    const char *extensions[2];
} FORMATS[FORMAT_COUNT] = {
    [FORMAT_TXT] = {"txt", {".txt", ".text"}},
    [FORMAT_MD] = {"md", {".md", ".markdown"}},
    [FORMAT_CSV] = {"csv", {".csv"}},
    [FORMAT_JSON] = {"json", {".json"}},
    [FORMAT_HTML] = {"html", {".html", ".htm"}},
    [FORMAT_SNAPSHOT] = {"snapshot", {".abscope"}},
};

const char *format_name(Format format)
{
    return FORMATS[format].name;
}

int format_parse(Format *format, const char *name, Error *error)
{
    for (Format each = 0; each < FORMAT_COUNT; each++) {
        if (strcasecmp(FORMATS[each].name, name) == 0) {
            *format = each;
            return 0;
        }
    }
    return error_set(error, ERROR_USAGE,
                     "--format: expected txt, md, csv, json, html or snapshot, not \"%s\"", name);
}

bool format_of_path(Format *format, const char *path)
{
    const char *extension = strrchr(path, '.');
    for (Format each = 0; extension && each < FORMAT_COUNT; each++) {
        const char *const *known = FORMATS[each].extensions;
        if (strcasecmp(known[0], extension) == 0 ||
            (known[1] && strcasecmp(known[1], extension) == 0)) {
            *format = each;
            return true;
        }
    }
    return false;
}

int report_from_options(Report *report, const Options *options, Error *error)
{
    *report = (Report){.format = FORMAT_TXT,
                       .treatment = ALL_TREATMENTS,
                       .view = VIEW_ALL,
                       .arrangement = {.filter = options->filter, .sort = options->sort},
                       .marker = options->marker};
    if (options->view && !view_parse(&report->view, options->view))
        return error_set(error, ERROR_USAGE, "--view: expected %s, not \"%s\"",
                         option_find("view", "", error)->help, options->view);
    if (options->format)
        return format_parse(&report->format, options->format, error);
    if (options->output)
        format_of_path(&report->format, options->output);
    return 0;
}

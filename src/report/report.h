/* Writes a view of a comparison out, for the screen's export and for `abscope report` alike. */
#pragma once

#include "base/text/text.h"
#include "view/panes/pane.h"

typedef enum Format {
    FORMAT_TXT,
    FORMAT_MD,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_SNAPSHOT,
} Format;

#define ALL_TREATMENTS SIZE_MAX

typedef struct Report {
    const Comparison *comparison;
    const Marks *marks; /* may be NULL */
    Format format;
    size_t treatment; /* an index, or ALL_TREATMENTS */
    ViewKind view;
    Arrangement arrangement;
    const Pane *pane;   /* when set, written in place of the view */
    const Table *table; /* when set, such as a stage's shards: written in place of the view */
    const char *marker; /* for Markdown; NULL is the default */
    bool color;         /* for txt */
    Charset charset;    /* for txt */
    size_t width;       /* for txt: the terminal's, or 0 to drop, shorten and wrap nothing */
} Report;

const char *format_name(Format format);
bool format_parse(Format *format, const char *name);
/* By the extension; false when it names no format. */
bool format_of_path(Format *format, const char *path);

int report_write(Buffer *out, const Report *report, Error *error);
/* Writes it through file_write, and refuses a path that the comparison was read from. */
int report_save(const char *path, const Report *report, Error *error);
/* The `abscope report` command that gives the same report. */
void report_command(Buffer *out, const Report *report);

/* In txt, csv or json. */
int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error);

/* Writes a view of a comparison out, for the screen's export and for `abscope report` alike. */
#pragma once

#include "report/command.h"
#include "report/request.h"

int report_write(Buffer *out, const Report *report, Error *error);
/* Writes it through file_write. It refuses a path that the comparison was read from, except that a
 * reopened snapshot can be saved back. */
int report_save(const char *path, const Report *report, Error *error);

/* Also in report/runs.h, which its users are moving to. */
int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error);

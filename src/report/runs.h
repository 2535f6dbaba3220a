/* The list of a source's runs or jobs, as a report. */
#pragma once

#include "report/request.h"
#include "view/rows/run.h"

int report_runs(Buffer *out, const RunList *runs, Format format, const Arrangement *arrangement,
                Charset charset, Error *error);
/* Writes it through file_write, and refuses a path that the list was read from. */
int report_runs_save(const char *path, const Inventory *runs, Format format,
                     const Arrangement *arrangement, Charset charset, Error *error);

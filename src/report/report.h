/* Writes a view of a comparison out, for the screen's export and for `abscope report` alike. */
#pragma once

#include "report/request.h"

int report_write(Buffer *out, const Report *report, Error *error);
/*
 * Writes it through file_write. It refuses a path that the comparison was read from, except that a
 * reopened snapshot can be saved back.
 */
int report_save(const char *path, const Report *report, Error *error);

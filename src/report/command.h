/* The `abscope report` command that gives the same report again. */
#pragma once

#include "report/request.h"

void report_command(Buffer *out, const Report *report);

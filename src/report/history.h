/* Writes a history out, for the screen's export and for `abscope history` alike. */
#pragma once

#include "analysis/history/history.h"
#include "report/request.h"

/* The report's arrangement is that of the series. It refuses a path that was read. */
int report_history_save(const char *path, const History *history, const Report *report,
                        Error *error);

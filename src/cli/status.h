/* The exit status that a result gives, as --fail-on asks for it. */
#pragma once

#include "analysis/history/history.h"
#include "cli/invocation.h"

ExitStatus status_of_report(const Report *report);
/* Doubts fail a history only when `fail_on`, which may be NULL, names them. */
ExitStatus status_of_history(const History *history, const char *fail_on);

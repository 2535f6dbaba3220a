/* Log keys name jobs, not executions, so a line is placed by its key, its time and the id in it. */
#pragma once

#include "model/execution.h"

/* Gives each execution the lines that its job wrote while it ran. */
int job_logs_assign(Execution **executions, size_t count, const LogLines *lines, Error *error);
/* By time. Lines of one time keep their order. */
void job_logs_sort(LogLines *lines, Arena *arena);

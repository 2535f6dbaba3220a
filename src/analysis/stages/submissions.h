/*
 * A finished job's name can be used again, and no row names the submission. A long pause after
 * which the job starts over is all that tells two submissions apart.
 */
#pragma once

#include "analysis/stages/runs.h"

/* Takes the executions of all but a job's last submission out of `runs`, and notes them. */
void submissions_keep_last(const StageContext *context, ExecutionRuns *runs);
/* Whether the job ended, or paused for long, between two of its executions. */
bool submission_may_part(const Execution *earlier, const Execution *later);

/* An arm that names a job means its last submission. */
#pragma once

#include "analysis/stages/runs.h"
#include "model/submission.h"

/* Takes the executions of all but a job's last submission out of `runs`, and notes them. */
void submissions_keep_last(const StageContext *context, ExecutionRuns *runs);

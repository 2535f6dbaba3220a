/* Works out why a stage failed or stopped. */
#pragma once

#include "analysis/stages/runs.h"
#include "analysis/triage/failure.h"

/* A Failure for each failed or stopped stage: the treatment's first, abandoned ones last. */
Failures triage_failures(Arena *arena, const ExecutionRuns *runs);

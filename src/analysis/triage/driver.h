/* A job that died outside its pipelines, which only Iris's record of its driver shows. */
#pragma once

#include "analysis/stages/runs.h"
#include "analysis/triage/failure.h"

/* Adds a failure for each such job of the arm. One with a failed stage needs no other cause. */
void driver_add_failures(Failures *failures, Arena *arena, const ExecutionRuns *runs, Side side);

/* The A/B loop: collects results from both sides until they show no change, or time is up. */
#pragma once

#include "runner/plan.h"

typedef struct RunOutcome {
    const Comparison *comparison; /* of all iterations, pooled; the caller releases it */
    bool was_measured;            /* the commands left no results, so their cost was measured */
} RunOutcome;

/* Deletes no result: those of an earlier run, and those of a side that fails, are moved aside. */
int runner_run(RunOutcome *outcome, const RunPlan *plan, Error *error);

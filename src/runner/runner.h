/* The A/B loop: collects results from both sides until they show no change, or time is up. */
#pragma once

#include "analysis/comparison.h"
#include "sources/source.h"

typedef struct RunSide {
    const char *command;   /* for sh; when NULL, a Firecracker checkout's tests are run */
    const char *binaries;  /* for Firecracker */
    const char *artifacts; /* for Firecracker; may be NULL */
} RunSide;

typedef struct RunPlan {
    RunSide sides[SIDE_COUNT];
    const char *pytest_opts;
    const char *results; /* gets a folder <A|B>/<iteration> for each side and iteration */
    size_t max_iterations;
    size_t runs; /* of each command in an iteration, when they leave no results of their own */
    const Settings *settings;
    SourceOptions source; /* its `cancel` stops the children too */
    void (*on_progress)(const char *line, void *payload);
    void *payload;
} RunPlan;

typedef struct RunOutcome {
    const Comparison *comparison; /* of all iterations, pooled; the caller releases it */
    bool was_measured;            /* the commands left no results, so their cost was measured */
} RunOutcome;

/* Deletes no result: those of an earlier run, and those of a side that fails, are moved aside. */
int runner_run(RunOutcome *outcome, const RunPlan *plan, Error *error);

/* What `abscope run` was asked to do. */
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

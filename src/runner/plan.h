/* What `abscope run` was asked to do by the flags that it shares with ab_test.py, or by two
 * commands. */
#pragma once

#include "runner/timing/request.h"
#include "sources/source.h"

/* What a Firecracker checkout's tests are given. */
typedef struct RunSide {
    const char *binaries;
    const char *artifacts; /* may be NULL */
} RunSide;

typedef struct RunPlan {
    RunSide sides[SIDE_COUNT];
    const char *pytest_opts;
    const char *results; /* gets a folder <A|B>/<iteration> for each side and iteration */
    size_t max_iterations;
    /* Without commands, a Firecracker checkout's tests are run. Its observer hears of both. */
    TimingRequest timing;
    const Settings *settings; /* for results that the tests or the commands leave */
    SourceOptions source;     /* its `cancel` stops the children too */
} RunPlan;

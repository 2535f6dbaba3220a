/* Which commands to time against each other, and how. */
#pragma once

#include "base/os/cancel.h"
#include "runner/timing/progress.h"

typedef struct Contender {
    const char *name;
    const char *text;
    const char *prepare; /* may be NULL */
    const char *folder;  /* where it runs */
    const char *results; /* the folder that gets its metrics.json */
    Strings notes;       /* kept with the results */
    Strings environment; /* NAME=VALUE, added to ours */
} Contender;

typedef LIST(Contender) Contenders;

typedef struct TimingRequest {
    Contenders commands; /* the baseline first */
    const char *shell;   /* "none"; or NULL, for sh where it is needed */
    const char *build;   /* may be NULL */
    const char *cleanup; /* may be NULL */
    size_t warmup;
    size_t runs; /* 0 goes on until the verdict is settled */
    double max_time;
    double timeout; /* of one launch; 0 is none */
    bool is_together;
    bool parses;
    /*
     * For --command-a and --command-b: wall time is context, what a command prints as errors is
     * shown, it may leave processes behind, and a failure is the caller's to report.
     */
    bool is_lenient;
    const Settings *settings;
    const Cancel *cancel;
    TimingObserver observer;
} TimingRequest;

/* Each execution's stages, in order, with those that its plan promised. */
#pragma once

#include "analysis/stages/context.h"
#include "analysis/stages/tally.h"

typedef struct ExecutionRun {
    const Execution *execution;
    Side side;
    size_t trial;
    LIST(StageRun) stages;
    Map operations; /* those of its stages */
    double input_shards;
    bool is_running;
    bool may_be_cut_short; /* stages may be missing from its end */
    bool is_abandoned;     /* Zephyr ran it again, so it is in no sum */
    bool follows_pause;    /* its job had been idle for long, and may have been submitted again */
} ExecutionRun;

/* Both are by arm, then trial, then age. */
typedef LIST(ExecutionRun) ExecutionRuns;
typedef LIST(ExecutionRun *) Members;

ExecutionRuns stage_runs_read(const StageContext *context);
/* For an arm that is no side of the comparison. */
ExecutionRuns stage_runs_of_arm(Arena *arena, const Arm *arm);
/* Appends a stage that the execution should have gone on to. */
void execution_run_expect(Arena *arena, ExecutionRun *run, const char *name);
Progress execution_run_progress(const ExecutionRun *run);
/* Its stages' names, as one text. */
const char *execution_run_sequence(Arena *arena, const ExecutionRun *run);
/* How many of the run's stages have operations that one of the other's has too. */
size_t execution_run_overlap(const ExecutionRun *run, const ExecutionRun *other);

/* A stage's name without its number: "Map → Scatter". */
const char *stage_operations(const char *name);

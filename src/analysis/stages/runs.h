/* Each execution's stages, cleaned: what ran, how far it got and what it cost. */
#pragma once

#include "analysis/stages/stages.h"
#include "stats/trial_test.h"

#include <math.h>

#define EACH_SIDE(side) for (Side side = SIDE_BASELINE; (side) < SIDE_COUNT; (side)++)

/* Zephyr gives a shard up after this many errors, or this many lost workers. */
#define MOST_SHARD_ERRORS 3
#define MOST_LOST_WORKERS 20

/* What every step of the analysis works with. */
typedef struct StageContext {
    StageAnalysis *out;
    Arena *arena;   /* for what the result keeps */
    Arena *scratch; /* for the rest */
    const Arm *arms[SIDE_COUNT];
    const Settings *settings;
    Strings *caveats; /* clauses that the headline must carry, whatever the verdict */
} StageContext;

/* Of two, the greater holds. A missing stage was expected, and left no rows. */
typedef enum Progress {
    PROGRESS_FINISHED,
    PROGRESS_MISSING,
    PROGRESS_RUNNING,
    PROGRESS_STOPPED,
    PROGRESS_FAILED,
} Progress;

/* The figures of one stage, or the sum of several. One unknown part makes a sum unknown. */
typedef struct Tally {
    Progress progress;
    size_t parts; /* the stages in it that began */
    TrialCost cpu;
    double items;
    double bytes;
    double work_items;
    double work_bytes;
    double mem_peak; /* the highest known */
    double elapsed;
    double total_shards;
    double shards_done;
    double shards_preempted;
} Tally;

#define EMPTY_TALLY ((Tally){.mem_peak = NAN})

typedef enum RowOrigin { ROW_WRITTEN, ROW_REBUILT, ROW_LOST } RowOrigin;

/* One stage of one execution. */
typedef struct StageRun {
    const char *name;
    const Execution *execution;
    const Stage *stage; /* NULL when it has no rows at all */
    size_t trial;
    RowOrigin origin;
    bool counts_shards;   /* its items are one a shard, whatever it read */
    bool has_given_up;    /* a shard failed as often as Zephyr allows */
    double at_work_since; /* a shard that reported after this was at work when the stage failed */
    size_t shard_count;   /* those with any row */
    Tally tally;
} StageRun;

typedef struct ExecutionRun {
    const Execution *execution;
    Side side;
    size_t trial;
    LIST(StageRun) stages; /* in order, with those that the plan promised */
    double input_shards;
    bool is_abandoned;
    bool follows_pause; /* its job had been idle for long, and may have been submitted again */
} ExecutionRun;

typedef LIST(ExecutionRun *) Members;

/* By arm, then trial, then age. */
typedef LIST(ExecutionRun) ExecutionRuns;

ExecutionRuns stage_runs_read(const StageContext *context);
/* Appends a stage that the execution should have gone on to. */
void stage_runs_expect(Arena *arena, ExecutionRun *run, const char *name);
/* For a stage that must have run, though it left no rows. */
void stage_run_mark_lost(StageRun *run);
Progress execution_run_progress(const ExecutionRun *run);
/* Its stages' names, as one text. */
const char *execution_run_sequence(Arena *arena, const ExecutionRun *run);
void tally_add(Tally *sum, const Tally *part);

static inline Side other_side(Side side)
{
    return side == SIDE_BASELINE ? SIDE_TREATMENT : SIDE_BASELINE;
}

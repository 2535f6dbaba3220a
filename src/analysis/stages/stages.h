/* Zephyr stages of two arms, matched and judged. Changes are fractions; unknown is NAN. */
#pragma once

#include "analysis/settings.h"
#include "analysis/verdict.h"
#include "model/evidence.h"
#include "stats/permutation.h"

typedef enum Side { SIDE_BASELINE, SIDE_TREATMENT, SIDE_COUNT } Side;

typedef enum ShardState {
    SHARD_DONE,
    SHARD_RUNNING,
    SHARD_FAILED,
    SHARD_LOST,       /* its rows just stop */
    SHARD_UNFINISHED, /* it was at work when something else brought the stage down */
} ShardState;

typedef struct Shard {
    const Execution *execution;
    const Stage *stage;
    int index;
    size_t trial;
    ShardState state;
    const Attempt *attempts; /* oldest first */
    size_t attempt_count;
    const Attempt *result;  /* the attempt that counted; otherwise the last */
    double mem_peak;        /* of the result when done; otherwise the highest of all attempts */
    double wasted_cpu;      /* on the attempts that did not count */
    unsigned lost_attempts; /* that stopped without a final row */
    unsigned failed_attempts;
    bool is_straggler;
} Shard;

typedef LIST(Shard) Shards;

/* How unevenly a figure falls on the finished shards. */
typedef struct Skew {
    double median;
    double worst;
    int worst_shard; /* -1 when there are none */
} Skew;

/* One arm's half of a row. Over repeated trials, figures are means and the peak is the highest. */
typedef struct StageSide {
    bool is_present;
    const char *name; /* differs between the arms when a stage was renumbered */
    RunState state;
    Doubles trial_cpu;
    double cpu; /* so far, when it has not finished */
    double items;
    double bytes;
    double work; /* the items that the work check counts */
    double mem_peak;
    double elapsed;
    double total_shards;
    double shards_done;
    Shards shards; /* of every execution and trial; empty for a pipeline's sum and the total */
    size_t lost_attempts;
    size_t failed_attempts;
    size_t stragglers;
    double wasted_cpu;
    Skew cpu_skew;
    Skew items_skew;
    Skew memory_skew;
} StageSide;

typedef enum StageKind { STAGE_SINGLE, STAGE_PIPELINE_SUM, STAGE_TOTAL } StageKind;
typedef enum WorkCheck { WORK_UNCHECKED, WORK_MATCHES, WORK_DIFFERS } WorkCheck;

typedef struct StageResult {
    const char *id; /* unique in a comparison, and the same after a reload */
    StageKind kind;
    const char *pipeline; /* "" when there is only one, without a name */
    const char *stage;
    StageSide sides[SIDE_COUNT];

    double cpu_delta;
    double cpu_pct;
    double cpu_pct_low; /* the 95% interval of cpu_pct */
    double cpu_pct_high;
    double cpu_per_item_pct;
    double judged_pct;      /* the change that the verdict rests on: cpu_pct, or per item or byte */
    double provisional_pct; /* while unfinished: over the shards finished in both arms */
    size_t provisional_shards;
    double items_delta;
    double bytes_delta;
    double mem_peak_delta;
    double mem_peak_pct;
    double elapsed_pct;

    WorkCheck work;
    double work_pct;

    double p_value;        /* of judged_pct */
    const char *p_basis;   /* "blocks", "trials", "trials+blocks" or NULL */
    double p_shards;       /* NAN for a sum */
    double detectable_pct; /* the smallest change that the test could have found */
    double repeats_needed; /* trials an arm that should settle an unproven change */

    Verdict verdict;
    bool is_unproven_gain; /* inconclusive, but in a way that lets the comparison pass */
    const char *why;       /* a sentence or two */
    Strings notes;
} StageResult;

typedef enum Cause {
    CAUSE_UNKNOWN,
    CAUSE_SHARD_ERROR,
    CAUSE_MEMORY,
    CAUSE_LOST_WORKERS,
    CAUSE_COORDINATOR_GONE,
} Cause;

typedef struct Failure {
    const char *id; /* unique in a comparison, and the same after a reload */
    Side side;
    const Execution *execution;
    const char *stage;
    Verdict verdict;   /* failed or stopped */
    bool is_abandoned; /* the pipeline was retried, so this is no fault */
    Cause cause;
    const char *summary; /* one line: "shard 7 failed 3 times: ValueError: ..." */
    Strings evidence;    /* sentences that support the cause */
    Shards shards;       /* those that did not finish, the likeliest culprit first */
    LogLines logs;       /* around the failure, tracebacks included */
    size_t error_line;   /* in `logs`: the line that best names the error */
} Failure;

/* The shard that is likeliest to have brought the stage down, or NULL. */
static inline const Shard *failure_culprit(const Failure *failure)
{
    const Shard *first = failure->shards.items;
    return failure->shards.count > 0 && first->state != SHARD_UNFINISHED ? first : NULL;
}

typedef struct StageAnalysis {
    LIST(StageResult) rows;      /* by cpu_pct, highest first */
    LIST(StageResult) pipelines; /* the sums of those whose plan changed, or of several */
    StageResult total;
    LIST(Failure) failures;
    Finding finding;
    bool is_untested;   /* the threshold alone decided some row */
    Strings data_notes; /* repeats dropped, rows rebuilt, executions abandoned, single trials */
    Strings infrastructure_notes; /* lost attempts, retries, stragglers */
} StageAnalysis;

/*
 * Both arms must have trials. `previous` is NULL, or an analysis of the same arms with the same
 * grouping, seed and resample count: its permutation tests are then reused.
 */
int stages_analyze(StageAnalysis *out, Arena *arena, const Arm *baseline, const Arm *treatment,
                   const Settings *settings, const Resampling *resampling,
                   const StageAnalysis *previous, Error *error);

const char *side_name(Side side);               /* "baseline" */
const char *shard_state_name(ShardState state); /* "done" */
const char *work_check_name(WorkCheck work);    /* "unchecked", "matches", "differs" */
const char *cause_name(Cause cause);            /* "shard-error" */

/*
 * Picks the lines about one shard, with their tracebacks, out of a job's log. Returns the index of
 * the line that best names its error, or 0.
 */
size_t triage_shard_logs(LogLines *out, Arena *arena, const LogLines *logs, const Shard *shard);

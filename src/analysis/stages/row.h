/* A row of the result while it is worked out, by figures, work, notes and judge in turn. */
#pragma once

#include "analysis/stages/result.h"

#define INTERVAL_LEVEL 0.05

/* What an earlier run of the same work cost. */
typedef struct EarlierCost {
    size_t run;
    double total;
    double level; /* NAN without its shards */
} EarlierCost;

typedef LIST(EarlierCost) EarlierCosts;

typedef struct OpenRow {
    StageResult result;
    Tally *trials[SIDE_COUNT]; /* one for each of the arm's trials */
    Progress progress[SIDE_COUNT];
    bool is_matched;           /* both arms have it, or should have */
    bool has_unequal_shards;   /* so that blocks do not compare */
    bool has_one_sided_memory; /* so that peaks do not compare */
    bool counts_shards;
    bool counts_input;               /* its work is what its reducers read */
    bool has_no_repeats;             /* its noise is known only from the drift inside two runs */
    EarlierCosts earlier;            /* oldest first */
    double level_hint;               /* a change of level that the sums may be hiding, or 0 */
    Estimate outliers;               /* what its outlying shards add to its CPU */
    double finished_cpu[SIDE_COUNT]; /* of the shards that finished in both arms */
    double work_scale;               /* how many times the baseline's work the verdict allows for */
    const char *obstacle;            /* a clause on why CPU cannot be judged, or NULL */
    bool decides;                    /* whether its verdict counts towards the comparison's */
    bool is_untested;                /* the threshold alone gave its verdict */
} OpenRow;

typedef LIST(OpenRow) OpenRows;

/* Some consecutive rows, which a sum adds up. */
typedef struct OpenRowSpan {
    const OpenRow *items;
    size_t count;
} OpenRowSpan;

#define ROW_NOTE(row, context, ...) strings_add((context)->arena, &(row)->result.notes, __VA_ARGS__)

static inline bool row_is_finished(const OpenRow *row)
{
    return row->progress[SIDE_BASELINE] == PROGRESS_FINISHED &&
           row->progress[SIDE_TREATMENT] == PROGRESS_FINISHED;
}

static inline bool row_is_comparable(const OpenRow *row)
{
    return row->is_matched && row_is_finished(row);
}

/* "stage0-Map", or "dedup: stage0-Map" when the pipeline has a label. */
static inline const char *row_title(Arena *arena, const StageResult *result)
{
    return arena_printf(arena, "%s%s%s", result->pipeline, result->pipeline[0] ? ": " : "",
                        result->stage);
}

/* NAN when there is nothing to be relative to. */
static inline double relative_change(double baseline, double treatment)
{
    double change = (treatment - baseline) / baseline;
    return baseline > 0 && isfinite(change) ? change : NAN;
}

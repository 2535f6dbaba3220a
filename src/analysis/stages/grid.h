/* The CPU of each of a stage's shards in each run: the arms' trials, and then the earlier runs. */
#pragma once

#include "analysis/stages/match.h"
#include "analysis/stages/row.h"

/* A shard that did the same work in every trial of both arms. */
typedef struct GridShard {
    const Execution *execution; /* in the treatment's first trial */
    int index;
    double *logs; /* of its CPU, by column; NAN in an earlier run that lacks it */
} GridShard;

typedef struct ShardGrid {
    size_t first[SIDE_COUNT]; /* the column of each arm's first trial */
    size_t trials[SIDE_COUNT];
    size_t first_earlier;
    size_t columns;
    LIST(GridShard) shards;
} ShardGrid;

/* The row is comparable. `earlier` holds the stages of the runs in its `earlier`, in order. */
ShardGrid grid_build(Arena *arena, const OpenRow *row, const StageContext *context,
                     const StagePair *pair, const StageRuns *earlier);

/* The median of those values that are known, or NAN. It reorders them. */
double median_of_known(double *values, size_t count);

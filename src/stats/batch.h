/* One batch of random subsets, drawn once and summed for every pool of one shape. */
#pragma once

#include "stats/lanes.h"

#define BATCH_RESAMPLES 2000

typedef struct Batch {
    Pool *const *pools; /* all with the same count and subset size */
    size_t pool_count;  /* at most batch_capacity */
    size_t index;       /* with the seed and the shape, it decides the subsets */
    size_t resamples;   /* at most BATCH_RESAMPLES */
} Batch;

/* Memory that one thread uses for batch after batch. */
typedef struct Workspace Workspace;

/* For pools of up to `longest` values. NULL when memory runs out. */
Workspace *workspace_new(size_t longest);
void workspace_free(Workspace *workspace);
size_t workspace_bytes(size_t longest);

/* How many pools of this length a batch can take. */
size_t batch_capacity(size_t count);
/* Adds to the pools' tails; other threads may too. It stops early when cancelled. */
void batch_count_tails(const Batch *batch, Workspace *workspace, const Resampling *resampling);
/* The sum of each subset of the batch's only pool. */
void batch_sums(double *sums, const Batch *batch, Workspace *workspace,
                const Resampling *resampling);

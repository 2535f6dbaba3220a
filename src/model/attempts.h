/* Reduces a stage's worker rows to one Attempt for each try at a shard. */
#pragma once

#include "model/execution.h"

/* A row of zephyr.worker. */
typedef struct WorkerRow {
    int shard;
    const char *attempt_id; /* NULL or "" on older servers: each START then begins an attempt */
    RowStatus status;
    double time;
    double seq;
    double cpu;
    double items;
    double bytes;
    double mem_current;
    double mem_peak;
} WorkerRow;

/* A worker row, and then a stage, as they arrived. */
typedef struct PendingWorker {
    WorkerRow row;
    size_t arrival;
} PendingWorker;

typedef struct PendingStage {
    Stage stage;
    double seq; /* of stage.row */
    LIST(PendingWorker) workers;
} PendingStage;

/* By shard, then time. */
void memory_samples_sort(MemorySamples *samples);

/* Fills in the stage's attempts and samples. Sorts the pending worker rows. */
void attempts_reduce(Stage *stage, Arena *arena, PendingStage *pending);

/* The shards of a stage that finished in both arms, as the tests and the work check read them. */
#pragma once

#include "analysis/stages/execution_pairs.h"

/* The CPU of one shard that finished in both arms. */
typedef struct ShardPair {
    double mean[SIDE_COUNT]; /* over the trials */
    double least[SIDE_COUNT];
} ShardPair;

typedef LIST(ShardPair) ShardPairs;

ShardPairs shards_finished_in_both(Arena *arena, const ExecutionPairs *executions);

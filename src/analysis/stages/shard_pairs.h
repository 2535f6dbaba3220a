/* Pairs a stage's shards between the arms, by index and by their execution's place in its trial. */
#pragma once

#include "analysis/side.h"
#include "analysis/stages/shards.h"

/* The CPU of one shard that finished in both arms. */
typedef struct ShardPair {
    double mean[SIDE_COUNT]; /* over the trials */
    double least[SIDE_COUNT];
} ShardPair;

typedef LIST(ShardPair) ShardPairs;

ShardPairs shards_pair(Arena *arena, const Shards *baseline, const Shards *treatment);

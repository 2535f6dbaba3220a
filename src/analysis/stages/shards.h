/* From attempts to shards: which attempt counted, what was wasted, and which shards stand out. */
#pragma once

#include "analysis/stages/runs.h"

typedef LIST(const StageRun *) StageRuns;

/* The CPU of one shard that finished in both arms. */
typedef struct ShardPair {
    double mean[SIDE_COUNT]; /* over the trials */
    double least[SIDE_COUNT];
} ShardPair;

typedef LIST(ShardPair) ShardPairs;

/* Reads the stage's shards in index order. `*cursor` starts at 0. False after the last. */
bool shard_next(Shard *shard, const StageRun *run, size_t *cursor);

/* A shard of a finished stage is done even when its END row was lost, but has no figures then. */
static inline bool shard_has_result(const Shard *shard)
{
    return shard->state == SHARD_DONE && shard->result->status == STATUS_END;
}

/* Fills in the side's shards, and its counts of attempts, stragglers and skews. */
void shards_diagnose(StageSide *side, Arena *arena, Arena *scratch, const StageRuns *runs);
/* Pairs shards by their index and by their execution's place in its trial. */
ShardPairs shards_pair(Arena *arena, const StageSide sides[SIDE_COUNT]);
/* Of the peaks of the shards that finished. */
Skew shards_memory_skew(Arena *scratch, const Shards *shards);

#include "analysis/stages/shard_pairs.h"

ShardPairs shards_finished_in_both(Arena *arena, const ExecutionPairs *executions)
{
    ShardPairs pairs = {0};
    LIST_EACH (execution, executions) {
        LIST_EACH (match, &execution->shards) {
            if (!shard_match_compares(match))
                continue;
            ShardPair pair = {.least = {INFINITY, INFINITY}};
            EACH_SIDE (side) {
                pair.mean[side] = match->cpu[side];
                LIST_EACH (shard, &match->runs[side])
                    if (shard_has_result(*shard))
                        pair.least[side] = fmin(pair.least[side], (*shard)->result->cpu);
            }
            LIST_PUSH(arena, &pairs, pair);
        }
    }
    return pairs;
}

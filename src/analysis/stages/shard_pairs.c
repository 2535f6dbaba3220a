#include "analysis/stages/shard_pairs.h"

/* Walks one trial's shards, which are in order of execution and then of index. */
typedef struct Walker {
    Side side;
    const Shard *shard;
    const Shard *end;
    size_t execution; /* its place in the trial */
} Walker;

typedef LIST(Walker) Walkers;

static void add_walkers(Walkers *walkers, Arena *arena, const Shards *shards, Side side)
{
    for (size_t first = 0, end = 0; first < shards->count; first = end) {
        while (end < shards->count && shards->items[end].trial == shards->items[first].trial)
            end++;
        LIST_PUSH(arena, walkers, (Walker){side, shards->items + first, shards->items + end, 0});
    }
}

static bool is_behind(const Walker *a, const Walker *b)
{
    if (a->execution != b->execution)
        return a->execution < b->execution;
    return a->shard->index < b->shard->index;
}

/* False when all have reached their ends. */
static bool find_hindmost(Walker *hindmost, const Walkers *walkers)
{
    bool found = false;
    LIST_EACH (walker, walkers) {
        if (walker->shard < walker->end && (!found || is_behind(walker, hindmost))) {
            *hindmost = *walker;
            found = true;
        }
    }
    return found;
}

/* Steps past one place. An arm in which that shard has no result gets a mean of NAN. */
static ShardPair take_pair(Walkers *walkers, const Walker *place)
{
    ShardPair pair = {.least = {INFINITY, INFINITY}};
    double counts[SIDE_COUNT] = {0};
    LIST_EACH (walker, walkers) {
        if (walker->shard == walker->end || is_behind(place, walker))
            continue;
        const Shard *shard = walker->shard++;
        walker->execution += walker->shard < walker->end && walker->shard->stage != shard->stage;
        if (!shard_has_result(shard))
            continue;
        pair.mean[walker->side] += shard->result->cpu;
        pair.least[walker->side] = fmin(pair.least[walker->side], shard->result->cpu);
        counts[walker->side]++;
    }
    EACH_SIDE (side)
        pair.mean[side] = counts[side] > 0 ? pair.mean[side] / counts[side] : NAN;
    return pair;
}

ShardPairs shards_pair(Arena *arena, const Shards *baseline, const Shards *treatment)
{
    Walkers walkers = {0};
    add_walkers(&walkers, arena, baseline, SIDE_BASELINE);
    add_walkers(&walkers, arena, treatment, SIDE_TREATMENT);
    ShardPairs pairs = {0};
    for (Walker place = {0}; find_hindmost(&place, &walkers);) {
        ShardPair pair = take_pair(&walkers, &place);
        if (isfinite(pair.mean[SIDE_BASELINE]) && isfinite(pair.mean[SIDE_TREATMENT]))
            LIST_PUSH(arena, &pairs, pair);
    }
    return pairs;
}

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

#include "analysis/stages/likeness.h"

/*
 * Comparing every pipeline with every other would take quadratic time. So for each trait that it
 * has, a pipeline meets only those that come about as far down their own arm's list of that trait.
 */
enum { REACH = 16 };

/* A stage's operations, or all of a pipeline's in order. */
typedef struct Trait {
    LIST(size_t) treatments; /* the places of those that have it */
    size_t baselines;        /* how many have asked for it so far */
} Trait;

typedef struct TraitIndex {
    Arena *arena;
    Map by_name;
    LIST(Trait) traits;
} TraitIndex;

static Strings traits_of(Arena *arena, const ExecutionRun *model)
{
    Strings names = {0};
    LIST_EACH (stage, &model->stages)
        LIST_PUSH(arena, &names, stage_operations(stage->name));
    const char *whole = strings_join(arena, &names, "\n");
    LIST_PUSH(arena, &names, whole);
    return names;
}

/* It stays in place until the next is found. */
static Trait *find_trait(TraitIndex *index, const char *name)
{
    size_t place = map_index(index->arena, &index->by_name, name, index->traits.count);
    if (place >= index->traits.count && !LIST_PUSH(index->arena, &index->traits, (Trait){0}))
        return NULL;
    return &index->traits.items[place];
}

static Likenesses find_candidates(TraitIndex *index, const Members models[SIDE_COUNT])
{
    Likenesses found = {0};
    /* For each of the treatment's: 1 more than the place of the last baseline that met it. */
    size_t *met = ARENA_NEW(index->arena, size_t, models[SIDE_TREATMENT].count + 1);
    for (size_t a = 0; met && a < models[SIDE_BASELINE].count; a++) {
        const ExecutionRun *baseline = models[SIDE_BASELINE].items[a];
        Strings names = traits_of(index->arena, baseline);
        LIST_EACH (name, &names) {
            Trait *trait = find_trait(index, *name);
            if (!trait)
                return found;
            size_t rank = trait->baselines++;
            size_t first = rank > REACH ? rank - REACH : 0;
            for (size_t i = first; i <= rank + REACH && i < trait->treatments.count; i++) {
                size_t b = trait->treatments.items[i];
                const ExecutionRun *treatment = models[SIDE_TREATMENT].items[b];
                if (met[b] > a ||
                    (*baseline->execution->pipeline && *treatment->execution->pipeline))
                    continue;
                met[b] = a + 1;
                LIST_PUSH(index->arena, &found,
                          (Likeness){{a, b}, execution_run_overlap(baseline, treatment)});
            }
        }
    }
    return found;
}

static int compare_most_alike_first(const void *left, const void *right)
{
    const Likeness *a = left, *b = right;
    if (a->shared_stages != b->shared_stages)
        return a->shared_stages > b->shared_stages ? -1 : 1;
    EACH_SIDE (side)
        if (a->places[side] != b->places[side])
            return a->places[side] < b->places[side] ? -1 : 1;
    return 0;
}

Likenesses likeness_pair(Arena *arena, const Members models[SIDE_COUNT])
{
    TraitIndex index = {.arena = arena};
    for (size_t b = 0; b < models[SIDE_TREATMENT].count; b++) {
        Strings names = traits_of(arena, models[SIDE_TREATMENT].items[b]);
        LIST_EACH (name, &names) {
            Trait *trait = find_trait(&index, *name);
            if (trait)
                LIST_PUSH(arena, &trait->treatments, b);
        }
    }
    Likenesses candidates = find_candidates(&index, models);
    LIST_SORT(&candidates, compare_most_alike_first);

    Likenesses pairs = {0};
    bool *has_partner = ARENA_NEW(arena, bool, models[SIDE_BASELINE].count + 1);
    bool *is_partner = ARENA_NEW(arena, bool, models[SIDE_TREATMENT].count + 1);
    if (!has_partner || !is_partner)
        return pairs;
    LIST_EACH (candidate, &candidates) {
        size_t a = candidate->places[SIDE_BASELINE];
        size_t b = candidate->places[SIDE_TREATMENT];
        if (candidate->shared_stages == 0 || has_partner[a] || is_partner[b])
            continue;
        has_partner[a] = is_partner[b] = true;
        LIST_PUSH(arena, &pairs, *candidate);
    }
    return pairs;
}

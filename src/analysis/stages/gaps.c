#include "analysis/stages/gaps.h"

#include "analysis/stages/measure.h"

#include <string.h>

/* A pipeline's executions seldom differ in their stages, so this many kinds are enough to ask. */
enum { MOST_EXAMPLES = 32 };

/* One member for each sequence of stages. */
static Members examples_of(Arena *arena, const Members *members)
{
    Members examples = {0};
    Map seen = {0};
    for (size_t i = 0; i < members->count && examples.count < MOST_EXAMPLES; i++) {
        const char *sequence = execution_run_sequence(arena, members->items[i]);
        if (map_add(arena, &seen, sequence))
            LIST_PUSH(arena, &examples, members->items[i]);
    }
    return examples;
}

static size_t place_after(const ExecutionRun *whole, const StageRun *stage)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < whole->stages.count; i++) {
        const char *name = whole->stages.items[i].name;
        if (!strcmp(name, stage->name))
            return i + 1;
        if (!strcmp(stage_operations(name), stage_operations(stage->name)))
            found = i + 1;
    }
    return found;
}

/* Gives `run` the stages that follow its last one in the longest example that has all of its. */
static bool extend(Arena *arena, ExecutionRun *run, const Members *examples)
{
    const ExecutionRun *longest = run;
    LIST_EACH (example, examples)
        if ((*example)->stages.count > longest->stages.count &&
            execution_run_overlap(run, *example) == run->stages.count)
            longest = *example;
    if (longest == run)
        return false;
    size_t next = run->stages.count ? place_after(longest, LIST_LAST(&run->stages)) : 0;
    for (; next < longest->stages.count; next++)
        execution_run_expect(arena, run, longest->stages.items[next].name);
    return true;
}

/* Where the last of the run's stages is in `whole`, if all are there by their exact names. */
static size_t place_within(const ExecutionRun *run, const ExecutionRun *whole)
{
    size_t found = 0;
    for (size_t i = 0; found < run->stages.count && i < whole->stages.count; i++)
        if (!strcmp(run->stages.items[found].name, whole->stages.items[i].name) &&
            ++found == run->stages.count)
            return i;
    return 0;
}

/* Taking a stage out renumbers those after it. If they kept their names, it only lost its rows. */
static bool restore_lost(Arena *arena, ExecutionRun *run, const Members *examples)
{
    LIST_EACH (example, examples) {
        size_t last = place_within(run, *example);
        if (last == 0 || last < run->stages.count)
            continue;
        const StageRun *own = run->stages.items;
        memset(&run->stages, 0, sizeof run->stages);
        for (size_t i = 0; i <= last; i++) {
            StageRun stage = {(*example)->stages.items[i].name, run->execution,
                              .trial = run->trial};
            if (strcmp(own->name, stage.name) == 0)
                stage = *own++;
            else
                stage_run_mark_lost(&stage);
            LIST_PUSH(arena, &run->stages, stage);
        }
        return true;
    }
    return false;
}

void gaps_fill(const StageContext *context, const Members members[SIDE_COUNT])
{
    Arena *arena = context->scratch;
    Members examples[SIDE_COUNT];
    EACH_SIDE (side)
        examples[side] = examples_of(arena, &members[side]);
    EACH_SIDE (side) {
        const Members *own = &examples[side];
        const Members *other = &examples[other_side(side)];
        bool is_one_a_trial = members[side].count == trial_count(context, side);
        LIST_EACH (member, &members[side]) {
            ExecutionRun *run = *member;
            if (run->execution->plan.count > 0)
                continue;
            if ((run->may_be_cut_short || is_one_a_trial) && !extend(arena, run, own))
                extend(arena, run, other);
            if (!restore_lost(arena, run, own))
                restore_lost(arena, run, other);
        }
    }
}

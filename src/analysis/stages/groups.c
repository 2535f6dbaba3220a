#include "analysis/stages/groups.h"

#include "analysis/stages/gaps.h"
#include "analysis/stages/likeness.h"
#include "analysis/stages/retries.h"
#include "base/text/text.h"

#include <assert.h>

/* A sequence of stages that executions of one name begin with. */
typedef struct Opening {
    Members runs;        /* all that begin with it */
    LIST(size_t) groups; /* and their groups, oldest first */
    size_t before;       /* the opening that is one stage shorter, or MAP_MISSING */
    bool is_continued;
    bool is_all_of[SIDE_COUNT]; /* an execution of that arm has no other stages */

    /* Where the searches in `groups` and in `runs` go on from, and the last run to search. */
    size_t next_lacking;
    size_t next_later;
    const ExecutionRun *searcher;
} Opening;

/* Where one execution stands. */
typedef struct Seat {
    size_t opening; /* the one that is all its stages */
    size_t group;   /* MAP_MISSING until it has one */
} Seat;

typedef struct Sorter {
    const StageContext *context;
    Arena *arena;
    ExecutionRuns *runs;
    Seat *seats; /* one for each run */
    LIST(Opening) openings;
    Map openings_by_step; /* by the opening before it, and its last stage */
    Groups groups;
    Map groups_by_key;
} Sorter;

static Seat *seat_of(const Sorter *sorter, const ExecutionRun *run)
{
    return &sorter->seats[run - sorter->runs->items];
}

static Opening *opening_of(const Sorter *sorter, const ExecutionRun *run)
{
    size_t index = seat_of(sorter, run)->opening;
    assert(sorter->openings.items && index < sorter->openings.count);
    return &sorter->openings.items[index];
}

static Group *group_of(const Sorter *sorter, const ExecutionRun *run)
{
    size_t index = seat_of(sorter, run)->group;
    return index < sorter->groups.count ? &sorter->groups.items[index] : NULL;
}

/* Returns false when memory runs out. */
static bool index_openings(Sorter *sorter, ExecutionRun *run)
{
    size_t opening = MAP_MISSING;
    for (size_t length = 0; length <= run->stages.count; length++) {
        const char *name = run->execution->pipeline;
        if (length > 0)
            name = run->stages.items[length - 1].name;
        const char *step = arena_printf(sorter->arena, "%zu %s", opening, name);
        size_t before = opening;
        opening = map_index(sorter->arena, &sorter->openings_by_step, step, sorter->openings.count);
        if (opening >= sorter->openings.count &&
            !LIST_PUSH(sorter->arena, &sorter->openings, (Opening){.before = before}))
            return false;
        Opening *reached = &sorter->openings.items[opening];
        LIST_PUSH(sorter->arena, &reached->runs, run);
        reached->is_continued |= length < run->stages.count;
        reached->is_all_of[run->side] |= length == run->stages.count;
    }
    *seat_of(sorter, run) = (Seat){opening, MAP_MISSING};
    return !sorter->arena->failed;
}

/*
 * Whether stages may be missing from its end. One whose stages all finished counts when another
 * goes further, unless the other arm ends at the same place; nothing really ends in a Scatter.
 */
static bool may_be_cut_short(const ExecutionRun *run, const Opening *opening)
{
    if (run->execution->plan.count > 0)
        return false;
    if (execution_run_progress(run) != PROGRESS_FINISHED)
        return true;
    return opening->is_continued && (!opening->is_all_of[other_side(run->side)] ||
                                     text_ends_with(LIST_LAST(&run->stages)->name, "Scatter"));
}

static void join(Sorter *sorter, Group *group, ExecutionRun *run)
{
    seat_of(sorter, run)->group = (size_t)(group - sorter->groups.items);
    LIST_PUSH(sorter->arena, &group->members[run->side], run);
    group->in_trial[run->side][run->trial]++;
    if (run->stages.count > group->model->stages.count)
        group->model = run;
}

static void join_by_key(Sorter *sorter, ExecutionRun *run)
{
    const char *name = run->execution->pipeline;
    const char *key = *name ? name : execution_run_sequence(sorter->arena, run);
    size_t index = map_index(sorter->arena, &sorter->groups_by_key, key, sorter->groups.count);
    if (index >= sorter->groups.count) {
        Group group = {.key = key, .name = name, .model = run};
        EACH_SIDE (side)
            group.in_trial[side] =
                ARENA_NEW(sorter->arena, size_t, trial_count(sorter->context, side));
        if (sorter->arena->failed || !LIST_PUSH(sorter->arena, &sorter->groups, group))
            return;
        for (size_t at = seat_of(sorter, run)->opening; at != MAP_MISSING;
             at = sorter->openings.items[at].before)
            LIST_PUSH(sorter->arena, &sorter->openings.items[at].groups, index);
    }
    join(sorter, &sorter->groups.items[index], run);
}

static bool in_same_trial(const ExecutionRun *a, const ExecutionRun *b)
{
    return a->side == b->side && a->trial == b->trial;
}

/* The first group with this opening of which the run's trial has fewer than the other arm's do. */
static Group *find_lacking(const Sorter *sorter, Opening *opening, const ExecutionRun *run)
{
    if (!opening->searcher || !in_same_trial(opening->searcher, run))
        opening->next_lacking = 0;
    opening->searcher = run;
    Side other = other_side(run->side);
    for (; opening->next_lacking < opening->groups.count; opening->next_lacking++) {
        Group *group = &sorter->groups.items[opening->groups.items[opening->next_lacking]];
        if (group->in_trial[run->side][run->trial] * trial_count(sorter->context, other) <
            group->members[other].count)
            return group;
    }
    return NULL;
}

/* The group with this opening that comes next in the run's trial. */
static Group *find_later(const Sorter *sorter, Opening *opening, const ExecutionRun *run)
{
    for (; opening->next_later < opening->runs.count; opening->next_later++) {
        const ExecutionRun *later = opening->runs.items[opening->next_later];
        if (later > run && group_of(sorter, later))
            return in_same_trial(later, run) ? group_of(sorter, later) : NULL;
    }
    return NULL;
}

/* An unnamed execution that broke off could be the start of several pipelines. */
static void join_as_start(Sorter *sorter, ExecutionRun *run)
{
    Opening *opening = opening_of(sorter, run);
    Group *group = find_lacking(sorter, opening, run);
    if (!group)
        group = find_later(sorter, opening, run);
    if (!group && opening->groups.count > 0)
        group = &sorter->groups.items[opening->groups.items[0]];
    if (group)
        join(sorter, group, run);
    else
        join_by_key(sorter, run);
}

static void merge(Group *baseline, Group *treatment)
{
    assert(baseline && treatment && baseline->members[SIDE_TREATMENT].count == 0);
    baseline->members[SIDE_TREATMENT] = treatment->members[SIDE_TREATMENT];
    treatment->members[SIDE_TREATMENT] = (Members){0};
    if (!*baseline->name)
        baseline->name = treatment->name;
}

/* Pairs the groups that one arm alone has. Where each arm has one, they pair whatever they are. */
static void merge_alike(Sorter *sorter)
{
    Members models[SIDE_COUNT] = {0};
    LIST_EACH (group, &sorter->groups)
        EACH_SIDE (side)
            if (group->members[other_side(side)].count == 0)
                LIST_PUSH(sorter->arena, &models[side], group->model);
    if (models[SIDE_BASELINE].count == 0 || models[SIDE_TREATMENT].count == 0)
        return;
    Likenesses pairs = likeness_pair(sorter->arena, models);
    if (sorter->groups.count == 2 && pairs.count == 0)
        LIST_PUSH(sorter->arena, &pairs, (Likeness){0});
    LIST_EACH (pair, &pairs)
        merge(group_of(sorter, models[SIDE_BASELINE].items[pair->places[SIDE_BASELINE]]),
              group_of(sorter, models[SIDE_TREATMENT].items[pair->places[SIDE_TREATMENT]]));
}

static int compare_in_order(const void *left, const void *right)
{
    const ExecutionRun *a = *(ExecutionRun *const *)left;
    const ExecutionRun *b = *(ExecutionRun *const *)right;
    return (a > b) - (a < b);
}

static int compare_furthest_first(const void *left, const void *right)
{
    size_t a = (*(ExecutionRun *const *)left)->stages.count;
    size_t b = (*(ExecutionRun *const *)right)->stages.count;
    if (a == b)
        return compare_in_order(left, right);
    return a > b ? -1 : 1;
}

Groups stage_groups_find(const StageContext *context, ExecutionRuns *runs)
{
    Arena *arena = context->scratch;
    Sorter sorter = {context, arena, runs, .seats = ARENA_NEW(arena, Seat, runs->count + 1)};
    Groups found = {0};
    LIST_EACH (run, runs)
        if (!sorter.seats || !index_openings(&sorter, run))
            return found;

    Members starts = {0};
    LIST_EACH (run, runs) {
        const Opening *opening = opening_of(&sorter, run);
        run->may_be_cut_short = may_be_cut_short(run, opening);
        if (run->may_be_cut_short && !*run->execution->pipeline)
            LIST_PUSH(arena, &starts, run);
        else
            join_by_key(&sorter, run);
    }
    /* Those that got furthest go first, since they may found the group that the rest start. */
    LIST_SORT(&starts, compare_furthest_first);
    LIST_EACH (run, &starts)
        join_as_start(&sorter, *run);
    merge_alike(&sorter);

    LIST_EACH (group, &sorter.groups) {
        if (group->members[SIDE_BASELINE].count + group->members[SIDE_TREATMENT].count == 0)
            continue;
        EACH_SIDE (side)
            LIST_SORT(&group->members[side], compare_in_order);
        gaps_fill(context, group->members);
        retries_mark_abandoned(context, group->members);
        LIST_PUSH(arena, &found, *group);
    }
    return found;
}

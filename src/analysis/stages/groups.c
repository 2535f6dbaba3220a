#include "analysis/stages/groups.h"

#include "analysis/stages/retries.h"
#include "base/text/text.h"

#include <string.h>

typedef struct Sorter {
    const StageContext *context;
    ExecutionRuns *runs;
    Groups groups;
    Map by_key;
} Sorter;

const char *stage_operations(const char *name)
{
    static const char *const PREFIXES[] = {"stage", "join-right-"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (!text_starts_with(name, PREFIXES[i]))
            continue;
        const char *number = name + strlen(PREFIXES[i]);
        size_t digits = strspn(number, "0123456789");
        if (digits > 0 && number[digits] == '-')
            return number + digits + 1;
    }
    return name;
}

static bool is_start_of(const ExecutionRun *start, const ExecutionRun *whole)
{
    if (start->stages.count > whole->stages.count)
        return false;
    for (size_t i = 0; i < start->stages.count; i++)
        if (strcmp(start->stages.items[i].name, whole->stages.items[i].name) != 0)
            return false;
    return true;
}

static bool has_plan(const ExecutionRun *run)
{
    return run->execution->plan.count > 0;
}

static bool is_named(const ExecutionRun *run)
{
    return run->execution->pipeline[0] != '\0';
}

/*
 * Whether stages may be missing from its end. One whose stages all finished counts when another
 * goes further, unless the other arm ends at the same place; nothing really ends in a Scatter.
 */
static bool may_be_cut_short(const ExecutionRuns *runs, const ExecutionRun *run)
{
    if (has_plan(run))
        return false;
    if (execution_run_progress(run) != PROGRESS_FINISHED)
        return true;
    bool has_longer = false;
    bool has_twin = false;
    LIST_EACH (other, runs) {
        if (strcmp(other->execution->pipeline, run->execution->pipeline) != 0 ||
            !is_start_of(run, other))
            continue;
        if (other->stages.count > run->stages.count)
            has_longer = true;
        else if (other->side != run->side)
            has_twin = true;
    }
    return has_longer && (!has_twin || text_ends_with(LIST_LAST(&run->stages)->name, "Scatter"));
}

static const char *key_of(Arena *arena, const ExecutionRun *run)
{
    return is_named(run) ? run->execution->pipeline : execution_run_sequence(arena, run);
}

static void join(Arena *arena, Group *group, ExecutionRun *run)
{
    LIST_PUSH(arena, &group->members[run->side], run);
    if (run->stages.count > group->model->stages.count)
        group->model = run;
}

static void join_by_key(Sorter *sorter, ExecutionRun *run)
{
    Arena *arena = sorter->context->scratch;
    const char *key = key_of(arena, run);
    size_t index = map_get(&sorter->by_key, key);
    if (index >= sorter->groups.count) {
        index = sorter->groups.count;
        Group group = {.key = key, .name = run->execution->pipeline, .model = run};
        if (!LIST_PUSH(arena, &sorter->groups, group))
            return;
        map_put(arena, &sorter->by_key, key, index);
    }
    join(arena, &sorter->groups.items[index], run);
}

static bool in_same_trial(const ExecutionRun *a, const ExecutionRun *b)
{
    return a->side == b->side && a->trial == b->trial;
}

/* Lowest for a group that the run's trial is short of, then for the one that comes next in it. */
static size_t distance_to(const Sorter *sorter, const Group *group, const ExecutionRun *run)
{
    size_t in_trial = 0;
    size_t distance = sorter->runs->count + 1;
    LIST_EACH (member, &group->members[run->side]) {
        if (!in_same_trial(*member, run))
            continue;
        in_trial++;
        if (*member > run && (size_t)(*member - run) < distance)
            distance = (size_t)(*member - run);
    }
    Side other = other_side(run->side);
    size_t other_trials = sorter->context->arms[other]->trials.count;
    return in_trial * other_trials < group->members[other].count ? 0 : distance;
}

static void join_as_start(Sorter *sorter, ExecutionRun *run)
{
    Group *best = NULL;
    size_t least = SIZE_MAX;
    LIST_EACH (group, &sorter->groups) {
        if (group->name[0] || !is_start_of(run, group->model))
            continue;
        size_t distance = distance_to(sorter, group, run);
        if (distance < least) {
            best = group;
            least = distance;
        }
    }
    if (best)
        join(sorter->context->scratch, best, run);
    else
        join_by_key(sorter, run);
}

static size_t stages_in_common(const ExecutionRun *a, const ExecutionRun *b)
{
    size_t count = 0;
    LIST_EACH (stage, &a->stages) {
        bool is_shared = false;
        LIST_EACH (other, &b->stages)
            is_shared |= !strcmp(stage_operations(stage->name), stage_operations(other->name));
        count += is_shared;
    }
    return count;
}

static bool is_only_in(const Group *group, Side side)
{
    return group->members[side].count > 0 && group->members[other_side(side)].count == 0;
}

static void merge(Group *baseline, Group *treatment)
{
    baseline->members[SIDE_TREATMENT] = treatment->members[SIDE_TREATMENT];
    treatment->members[SIDE_TREATMENT] = (Members){0};
    if (!baseline->name[0])
        baseline->name = treatment->name;
}

/* Pairs the two most alike among the groups that one arm alone has. Two names must agree. */
static bool merge_likeliest(Groups *groups)
{
    Group *best[SIDE_COUNT] = {0};
    size_t most = 0;
    LIST_EACH (a, groups) {
        if (!is_only_in(a, SIDE_BASELINE))
            continue;
        LIST_EACH (b, groups) {
            if (!is_only_in(b, SIDE_TREATMENT))
                continue;
            size_t likeness = a->name[0] && b->name[0] ? 0 : stages_in_common(a->model, b->model);
            likeness += groups->count == 2;
            if (likeness > most) {
                most = likeness;
                best[SIDE_BASELINE] = a;
                best[SIDE_TREATMENT] = b;
            }
        }
    }
    if (most > 0)
        merge(best[SIDE_BASELINE], best[SIDE_TREATMENT]);
    return most > 0;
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

/* Gives `run` the stages that follow its last one in a member that it is the start of. */
static bool extend_from(Arena *arena, ExecutionRun *run, const Members *members)
{
    const ExecutionRun *longest = run;
    LIST_EACH (member, members)
        if ((*member)->stages.count > longest->stages.count &&
            stages_in_common(run, *member) == run->stages.count)
            longest = *member;
    if (longest == run)
        return false;
    size_t next = run->stages.count ? place_after(longest, LIST_LAST(&run->stages)) : 0;
    for (; next < longest->stages.count; next++)
        stage_runs_expect(arena, run, longest->stages.items[next].name);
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

/* A stage that was taken out renumbers those after it. If they kept their names, it lost its rows.
 */
static bool fill_gaps(Arena *arena, ExecutionRun *run, const Members *members)
{
    LIST_EACH (member, members) {
        size_t last = place_within(run, *member);
        if (last == 0 || last < run->stages.count)
            continue;
        const StageRun *own = run->stages.items;
        memset(&run->stages, 0, sizeof run->stages);
        for (size_t i = 0; i <= last; i++) {
            StageRun lost = {(*member)->stages.items[i].name, run->execution, .trial = run->trial};
            stage_run_mark_lost(&lost);
            LIST_PUSH(arena, &run->stages, strcmp(own->name, lost.name) ? lost : *own++);
        }
        return true;
    }
    return false;
}

static int compare_members(const void *left, const void *right)
{
    const ExecutionRun *a = *(ExecutionRun *const *)left;
    const ExecutionRun *b = *(ExecutionRun *const *)right;
    return (a > b) - (a < b);
}

static void settle(Sorter *sorter, Group *group, Side side, const bool *is_short)
{
    Arena *arena = sorter->context->scratch;
    Members *members = &group->members[side];
    LIST_SORT(members, compare_members);
    LIST_EACH (member, members) {
        ExecutionRun *run = *member;
        bool is_alone = members->count == sorter->context->arms[side]->trials.count;
        bool may_go_on = is_short[run - sorter->runs->items] || (is_alone && !has_plan(run));
        if (may_go_on && !extend_from(arena, run, members))
            extend_from(arena, run, &group->members[other_side(side)]);
        if (!has_plan(run) && !fill_gaps(arena, run, members))
            fill_gaps(arena, run, &group->members[other_side(side)]);
    }
}

Groups stage_groups_find(const StageContext *context, ExecutionRuns *runs)
{
    Sorter sorter = {.context = context, .runs = runs};
    bool *is_short = ARENA_NEW(context->scratch, bool, runs->count + 1);
    if (!is_short)
        return sorter.groups;

    size_t most_stages = 0;
    for (size_t i = 0; i < runs->count; i++) {
        ExecutionRun *run = &runs->items[i];
        is_short[i] = may_be_cut_short(runs, run);
        if (is_named(run) || !is_short[i])
            join_by_key(&sorter, run);
        else if (run->stages.count > most_stages)
            most_stages = run->stages.count;
    }
    /* Those that got furthest go first, since they may found the group that the rest start. */
    for (size_t length = most_stages + 1; length-- > 0;)
        for (size_t i = 0; i < runs->count; i++)
            if (is_short[i] && !is_named(&runs->items[i]) && runs->items[i].stages.count == length)
                join_as_start(&sorter, &runs->items[i]);
    while (merge_likeliest(&sorter.groups))
        continue;

    Groups found = {0};
    LIST_EACH (group, &sorter.groups) {
        EACH_SIDE (side)
            settle(&sorter, group, side, is_short);
        retries_mark_abandoned(context, group->members);
        if (group->members[SIDE_BASELINE].count + group->members[SIDE_TREATMENT].count > 0)
            LIST_PUSH(context->scratch, &found, *group);
    }
    return found;
}

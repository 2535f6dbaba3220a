#include "analysis/stages/runs.h"

#include "analysis/stages/measure.h"
#include "base/text/text.h"

#include <string.h>

/*
 * A Write or a Fold yields one item a shard, and so does whatever follows it, unless that reads
 * records in again. Zephyr cuts long names short, and the count then gives them away.
 */
static bool counts_shards(const StageRun *run, const StageRun *before)
{
    if (text_ends_with(run->name, "Write") || text_ends_with(run->name, "Fold"))
        return true;
    if (strstr(run->name, "Write") || strstr(run->name, "Fold"))
        return !(run->tally.items > run->tally.total_shards);
    if (before && before->counts_shards && run->tally.items == before->tally.items)
        return true;
    return text_ends_with(run->name, "...") && run->tally.items == run->tally.total_shards;
}

/* A stage that counts shards did the work that the stage before it counted. */
static void count_work(ExecutionRun *run)
{
    const StageRun *before = NULL;
    LIST_EACH (stage, &run->stages) {
        Tally *tally = &stage->tally;
        if (tally->parts == 0)
            continue;
        stage->counts_shards = counts_shards(stage, before);
        tally->work_items = tally->items;
        tally->work_bytes = tally->bytes;
        if (stage->counts_shards) {
            tally->work_items = before ? before->tally.work_items : NAN;
            tally->work_bytes = before ? before->tally.work_bytes : NAN;
        }
        /* A join's right side runs in between, and is not what the next stage's shards follow. */
        if (!text_starts_with(stage->name, "join-right-"))
            before = stage;
    }
}

void execution_run_expect(Arena *arena, ExecutionRun *run, const char *name)
{
    StageRun stage = {
        .name = name, .execution = run->execution, .trial = run->trial, .tally = EMPTY_TALLY};
    stage.tally.progress = run->is_running ? PROGRESS_RUNNING : PROGRESS_MISSING;
    LIST_PUSH(arena, &run->stages, stage);
    map_put(arena, &run->operations, stage_operations(name), 0);
}

/* The stages with rows, in their order, and those of the plan that have none in their places. */
static void list_stages(Arena *arena, ExecutionRun *run)
{
    const Execution *execution = run->execution;
    const Strings *plan = &execution->plan;
    Map with_rows = {0};
    LIST_EACH (stage, &execution->stages)
        map_put(arena, &with_rows, stage->name, 0);
    Map places = {0};
    for (size_t i = plan->count; i-- > 0;)
        map_put(arena, &places, plan->items[i], i);

    size_t next = 0;
    for (size_t i = 0; i <= execution->stages.count; i++) {
        const Stage *stage = i < execution->stages.count ? &execution->stages.items[i] : NULL;
        size_t place = stage ? map_get(&places, stage->name) : plan->count;
        for (; place != MAP_MISSING && next < place; next++)
            if (!map_has(&with_rows, plan->items[next]))
                execution_run_expect(arena, run, plan->items[next]);
        if (!stage)
            break;
        LIST_PUSH(arena, &run->stages,
                  (StageRun){stage->name, execution, stage, .trial = run->trial});
        map_put(arena, &run->operations, stage_operations(stage->name), 0);
    }
}

static void read_execution(Arena *arena, ExecutionRun *run, Widths *widths)
{
    run->is_running = execution_state(run->execution) == RUN_RUNNING;
    list_stages(arena, run);
    bool is_followed = false;
    for (size_t i = run->stages.count; i-- > 0;) {
        StageRun *stage = &run->stages.items[i];
        if (stage->stage)
            stage_run_measure(stage, widths, is_followed, i + 1 == run->stages.count);
        else if (is_followed)
            stage_run_mark_lost(stage);
        is_followed = is_followed || stage->stage;
    }
    count_work(run);
    run->input_shards = run->execution->input_shards;
    const Stage *first = run->execution->stages.items;
    if (isnan(run->input_shards) && first && text_starts_with(first->name, "stage0-"))
        run->input_shards = stated_width(first);
}

static ExecutionRuns read_arms(Arena *arena, const Arm *const *arms, size_t count)
{
    ExecutionRuns runs = {0};
    Widths widths = {.arena = arena};
    for (Side side = 0; side < count; side++) {
        for (size_t trial = 0; trial < arms[side]->trials.count; trial++) {
            LIST_EACH (execution, &arms[side]->trials.items[trial].executions) {
                widths_learn(&widths, *execution);
                LIST_PUSH(arena, &runs,
                          (ExecutionRun){.execution = *execution, .side = side, .trial = trial});
            }
        }
    }
    LIST_EACH (run, &runs)
        read_execution(arena, run, &widths);
    return runs;
}

ExecutionRuns stage_runs_read(const StageContext *context)
{
    return read_arms(context->scratch, context->arms, SIDE_COUNT);
}

ExecutionRuns stage_runs_of_arm(Arena *arena, const Arm *arm)
{
    return read_arms(arena, &arm, 1);
}

Progress execution_run_progress(const ExecutionRun *run)
{
    if (run->stages.count == 0)
        return run->is_running ? PROGRESS_RUNNING : PROGRESS_MISSING;
    Progress progress = PROGRESS_FINISHED;
    LIST_EACH (stage, &run->stages)
        if (stage->tally.progress > progress)
            progress = stage->tally.progress;
    return progress;
}

const char *execution_run_sequence(Arena *arena, const ExecutionRun *run)
{
    Buffer text = {0};
    LIST_EACH (stage, &run->stages)
        buffer_printf(&text, "[%s]", stage->name);
    return buffer_move_to(arena, &text);
}

size_t execution_run_overlap(const ExecutionRun *run, const ExecutionRun *other)
{
    size_t count = 0;
    LIST_EACH (stage, &run->stages)
        count += map_has(&other->operations, stage_operations(stage->name));
    return count;
}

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

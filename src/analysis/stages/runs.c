#include "analysis/stages/runs.h"

#include "analysis/stages/shards.h"
#include "base/text/text.h"

#include <string.h>

/* Rows are written on a best effort, so a large stage may lack a few and still show its drift. */
#define LEAST_SHARE_FOR_BLOCKS 0.99
/* END rows add up to their stage's CPU to well within this. */
#define CPU_SUM_TOLERANCE 0.001

/* The coordinator takes a worker for lost after this many silent seconds. */
#define HEARTBEAT_SECONDS 120

/* The shard counts that stages of each name had, in either arm. */
typedef struct Widths {
    Arena *arena;
    Map stated;  /* by pipeline, stage and the count in a stage row */
    Map highest; /* by pipeline and stage */
} Widths;

void tally_add(Tally *sum, const Tally *part)
{
    if (part->progress > sum->progress)
        sum->progress = part->progress;
    sum->parts += part->parts;
    sum->cpu.total += part->cpu.total;
    for (size_t block = 0; block < TRIAL_BLOCKS; block++)
        sum->cpu.blocks[block] += part->cpu.blocks[block];
    sum->items += part->items;
    sum->bytes += part->bytes;
    sum->work_items += part->work_items;
    sum->work_bytes += part->work_bytes;
    sum->mem_peak = fmax(sum->mem_peak, part->mem_peak);
    sum->elapsed += part->elapsed;
    sum->total_shards += part->total_shards;
    sum->shards_done += part->shards_done;
    sum->shards_preempted += part->shards_preempted;
}

static double stated_width(const Stage *stage)
{
    return stage->has_row && stage->row.total_shards > 0 ? stage->row.total_shards : NAN;
}

static size_t seen_width(const Stage *stage)
{
    int last = stage->attempts.count ? LIST_LAST(&stage->attempts)->shard : -1;
    return last < 0 ? 0 : (size_t)last + 1;
}

static const char *width_key(Widths *widths, const Execution *execution, const Stage *stage,
                             double width)
{
    return arena_printf(widths->arena, "%s\n%s\n%.0f", execution->pipeline, stage->name, width);
}

static void widths_learn(Widths *widths, const Execution *execution)
{
    LIST_EACH (stage, &execution->stages) {
        double stated = stated_width(stage);
        if (!isnan(stated))
            map_put(widths->arena, &widths->stated, width_key(widths, execution, stage, stated), 0);
        size_t width = (size_t)fmin(fmax(stated, (double)seen_width(stage)), INT32_MAX);
        const char *key = width_key(widths, execution, stage, 0);
        size_t highest = map_get(&widths->highest, key);
        if (highest == MAP_MISSING || width > highest)
            map_put(widths->arena, &widths->highest, key, width);
    }
}

/* Only the first stage's is known beforehand: it has a shard for each of the input's. */
static double planned_width(const StageRun *run)
{
    double width = text_starts_with(run->name, "stage0-") ? run->execution->input_shards : NAN;
    return width >= (double)seen_width(run->stage) ? width : NAN;
}

/* Without a stage row, the size of the input or the other runs of that stage vouch for a count. */
static bool is_plausible_width(Widths *widths, const StageRun *run, size_t width)
{
    if (!isnan(planned_width(run)))
        return (double)width == planned_width(run);
    const char *stated = width_key(widths, run->execution, run->stage, (double)width);
    return map_get(&widths->stated, stated) != MAP_MISSING ||
           width >= map_get(&widths->highest, width_key(widths, run->execution, run->stage, 0));
}

/* Adds up the shards' END rows. */
static Tally tally_shards(StageRun *run, double width)
{
    Tally sum = EMPTY_TALLY;
    double first = NAN;
    double last = NAN;
    Shard shard;
    for (size_t cursor = 0; shard_next(&shard, run, &cursor); run->shard_count++) {
        sum.shards_preempted += shard.lost_attempts > 0;
        sum.mem_peak = fmax(sum.mem_peak, shard.mem_peak);
        first = fmin(first, shard.attempts->started);
        last = fmax(last, shard.result->updated);
        if (!shard_has_result(&shard))
            continue;
        double block = floor(shard.index * (double)TRIAL_BLOCKS / width);
        sum.cpu.blocks[(size_t)fmin(fmax(block, 0), TRIAL_BLOCKS - 1)] += shard.result->cpu;
        sum.cpu.total += shard.result->cpu;
        sum.items += shard.result->items;
        sum.bytes += shard.result->bytes;
        sum.shards_done++;
    }
    sum.elapsed = last - first;
    return sum;
}

static bool has_every_shard(Widths *widths, const StageRun *run, const Tally *shards, double width)
{
    if (shards->shards_done == 0 || shards->shards_done != width)
        return false;
    const Stage *stage = run->stage;
    if (!isnan(stated_width(stage)))
        return true;
    if (stage->has_row && !isnan(stage->row.cpu))
        return fabs(shards->cpu.total - stage->row.cpu) <= CPU_SUM_TOLERANCE * stage->row.cpu;
    return is_plausible_width(widths, run, seen_width(stage));
}

static double known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static void forget_figures(Tally *tally)
{
    tally->cpu.total = tally->items = tally->bytes = NAN;
    tally->mem_peak = tally->elapsed = tally->total_shards = NAN;
}

static void forget_blocks(Tally *tally)
{
    for (size_t block = 0; block < TRIAL_BLOCKS; block++)
        tally->cpu.blocks[block] = NAN;
}

/* The stage row's figures win; the shards' stand in for the columns that it lacks. */
static void apply_row(Tally *tally, const Stage *stage)
{
    const StageRow *row = &stage->row;
    double peak = row->mem_peak > 0 ? row->mem_peak : NAN;
    bool is_finished = tally->progress == PROGRESS_FINISHED;
    tally->cpu.total = known_or(row->cpu, tally->cpu.total);
    tally->items = known_or(row->items, tally->items);
    tally->bytes = known_or(row->bytes, tally->bytes);
    tally->elapsed = known_or(row->elapsed, tally->elapsed);
    tally->total_shards = known_or(stated_width(stage), tally->total_shards);
    /* A FAILED row's peak leaves out the shard that ran out of memory. */
    tally->mem_peak = is_finished ? known_or(peak, tally->mem_peak) : fmax(peak, tally->mem_peak);
    if (is_finished)
        tally->shards_done = tally->total_shards;
    else if (stage->attempts.count == 0)
        tally->shards_done = NAN;
}

static Progress progress_of(const Execution *execution, const Stage *stage, bool is_followed)
{
    if (!stage->has_row && is_followed)
        return PROGRESS_FINISHED;
    static const Progress PROGRESS[] = {[RUN_FINISHED] = PROGRESS_FINISHED,
                                        [RUN_RUNNING] = PROGRESS_RUNNING,
                                        [RUN_FAILED] = PROGRESS_FAILED,
                                        [RUN_STOPPED] = PROGRESS_STOPPED};
    return PROGRESS[execution_stage_state(execution, stage)];
}

/*
 * Shards in flight go on reporting after their stage has failed. Where one shard is known to have
 * brought it down, those that reported shortly before were at work too.
 */
static void date_failure(StageRun *run)
{
    run->at_work_since = INFINITY;
    if (run->tally.progress < PROGRESS_STOPPED)
        return;
    bool has_row = run->tally.progress == PROGRESS_FAILED;
    double culprit_ended = NAN;
    Shard shard;
    for (size_t cursor = 0; shard_next(&shard, run, &cursor);) {
        if (shard.state == SHARD_DONE)
            continue;
        bool has_given_up = shard.failed_attempts >= MOST_SHARD_ERRORS;
        run->has_given_up |= has_given_up;
        if (has_given_up || shard.lost_attempts >= MOST_LOST_WORKERS)
            culprit_ended = fmax(culprit_ended, shard.result->updated);
    }
    double failed = has_row ? run->stage->row.time : NAN;
    if (!isnan(culprit_ended))
        failed = known_or(failed, culprit_ended) - HEARTBEAT_SECONDS;
    run->at_work_since = known_or(failed, INFINITY);
}

static void measure(StageRun *run, Widths *widths, bool is_followed, bool is_last)
{
    const Stage *stage = run->stage;
    double width = known_or(stated_width(stage), (double)seen_width(stage));
    Progress progress = run->tally.progress = progress_of(run->execution, stage, is_followed);
    date_failure(run);
    Tally tally = tally_shards(run, width);
    bool is_whole = has_every_shard(widths, run, &tally, width);
    if (is_whole && is_last && progress == PROGRESS_STOPPED)
        progress = PROGRESS_FINISHED;

    tally.progress = progress;
    tally.parts = 1;
    tally.total_shards = is_whole && progress == PROGRESS_FINISHED ? width : NAN;
    if (progress != PROGRESS_FINISHED)
        tally.total_shards = planned_width(run);
    if (!is_whole && !(tally.shards_done >= LEAST_SHARE_FOR_BLOCKS * stated_width(stage)))
        forget_blocks(&tally);
    if (progress == PROGRESS_FINISHED ? !is_whole : run->shard_count == 0)
        forget_figures(&tally);
    if (stage->has_row)
        apply_row(&tally, stage);
    else if (progress == PROGRESS_FINISHED)
        run->origin = is_whole ? ROW_REBUILT : ROW_LOST;
    run->tally = tally;
}

void stage_run_mark_lost(StageRun *run)
{
    run->origin = ROW_LOST;
    run->tally = (Tally){.parts = 1, .shards_done = NAN};
    forget_figures(&run->tally);
    forget_blocks(&run->tally);
}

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

void stage_runs_expect(Arena *arena, ExecutionRun *run, const char *name)
{
    StageRun stage = {
        .name = name, .execution = run->execution, .trial = run->trial, .tally = EMPTY_TALLY};
    bool is_awaited = execution_state(run->execution) == RUN_RUNNING;
    stage.tally.progress = is_awaited ? PROGRESS_RUNNING : PROGRESS_MISSING;
    LIST_PUSH(arena, &run->stages, stage);
}

/* The stages with rows, in their order, and those of the plan that have none in their places. */
static void list_stages(Arena *arena, ExecutionRun *run)
{
    const Execution *execution = run->execution;
    const Strings *plan = &execution->plan;
    size_t next = 0;
    for (size_t i = 0; i <= execution->stages.count; i++) {
        const Stage *stage = i < execution->stages.count ? &execution->stages.items[i] : NULL;
        int place = stage ? text_index(stage->name, plan->items, plan->count) : (int)plan->count;
        for (; (int)next < place; next++)
            if (!execution_stage(execution, plan->items[next]))
                stage_runs_expect(arena, run, plan->items[next]);
        if (stage)
            LIST_PUSH(arena, &run->stages,
                      (StageRun){stage->name, execution, stage, .trial = run->trial});
    }
}

static void read_execution(Arena *arena, ExecutionRun *run, Widths *widths)
{
    list_stages(arena, run);
    bool is_followed = false;
    for (size_t i = run->stages.count; i-- > 0;) {
        StageRun *stage = &run->stages.items[i];
        if (stage->stage)
            measure(stage, widths, is_followed, i + 1 == run->stages.count);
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

ExecutionRuns stage_runs_read(const StageContext *context)
{
    ExecutionRuns runs = {0};
    Widths widths = {.arena = context->scratch};
    EACH_SIDE (side) {
        const Arm *arm = context->arms[side];
        for (size_t trial = 0; trial < arm->trials.count; trial++) {
            LIST_EACH (execution, &arm->trials.items[trial].executions) {
                widths_learn(&widths, *execution);
                LIST_PUSH(context->scratch, &runs,
                          (ExecutionRun){.execution = *execution, .side = side, .trial = trial});
            }
        }
    }
    LIST_EACH (run, &runs)
        read_execution(context->scratch, run, &widths);
    return runs;
}

Progress execution_run_progress(const ExecutionRun *run)
{
    if (run->stages.count == 0)
        return execution_state(run->execution) == RUN_RUNNING ? PROGRESS_RUNNING : PROGRESS_MISSING;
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

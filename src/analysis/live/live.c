#include "analysis/live/live.h"

#include "analysis/live/outlook.h"
#include "analysis/stages/row.h"
#include "base/text/number.h"

/* Before this, the pace is mostly that of starting up. */
#define LEAST_PROGRESS_FOR_PACE 0.02

/* An arm's trials that still run. Those that have ended say nothing of its progress. */
typedef struct Runners {
    bool *is_running; /* by trial */
    double count;
    double began; /* the start of their first attempt */
} Runners;

static Runners find_runners(Live *live, Arena *arena, const Arm *arm, Side side)
{
    LiveArm *state = &live->arms[side];
    Runners runners = {ARENA_NEW(arena, bool, arm->trials.count), 0, NAN};
    *state = (LiveArm){.progress = NAN, .seconds_left = NAN, .last_row = NAN};
    bool is_any_at_work = false;
    for (size_t trial = 0; runners.is_running && trial < arm->trials.count; trial++) {
        LIST_EACH (execution, &arm->trials.items[trial].executions) {
            if (execution_state(*execution) != RUN_RUNNING)
                continue;
            runners.is_running[trial] = state->is_running = true;
            is_any_at_work |= !execution_is_waiting(*execution);
            state->last_row = fmax(state->last_row, (*execution)->updated);
            live->as_of = fmax(live->as_of, (*execution)->as_of);
        }
        runners.count += runners.is_running[trial];
    }
    state->is_waiting = state->is_running && !is_any_at_work;
    return runners;
}

/* A stage that has not said how many shards it has is taken to be like the other arm's. */
static double expected_width(const ExecutionPair *pair, Side side, const ExecutionPart *part)
{
    if (part->tally.total_shards > 0)
        return part->tally.total_shards;
    double guess = pair->sides[other_side(side)].total_shards;
    return fmax(pair->sides[side].width, isnan(guess) ? part->execution->input_shards : guess);
}

typedef struct ShardCount {
    double done;
    double total;
} ShardCount;

static ShardCount count_shards(const StageResult *row, Side side, Runners *runners)
{
    ShardCount count = {0};
    double executions[SIDE_COUNT] = {0};
    LIST_EACH (pair, &row->executions) {
        executions[other_side(side)] +=
            runners->count * (pair->sides[other_side(side)].parts.count > 0);
        LIST_EACH (part, &pair->sides[side].parts) {
            if (!runners->is_running[part->trial])
                continue;
            executions[side]++;
            double width = expected_width(pair, side, part);
            bool goes_on = part->tally.progress == PROGRESS_RUNNING;
            count.done += goes_on ? fmax(part->tally.shards_done, 0) : width;
            count.total += width;
            LIST_EACH (shard, &part->shards)
                runners->began = fmin(runners->began, shard->attempts->started);
        }
    }
    /* The executions that have yet to start are known only from the other arm. */
    if (executions[side] < executions[other_side(side)] && row->verdict != VERDICT_REMOVED)
        count.total = fmax(count.total, runners->count * row->sides[other_side(side)].total_shards);
    return count;
}

/* Stages weigh what they cost the other arm, if that has finished. Otherwise shards weigh alike. */
static void measure_progress(Live *live, const StageAnalysis *stages, Side side, Runners *runners)
{
    LiveArm *state = &live->arms[side];
    double cpu_done = 0;
    double cpu_total = 0;
    LIST_EACH (row, &stages->rows) {
        ShardCount count = count_shards(row, side, runners);
        state->shards_done += count.done;
        state->shards_total += count.total;
        double weight = row->sides[other_side(side)].cpu;
        if (count.total > 0 && weight > 0) {
            cpu_done += weight * count.done / count.total;
            cpu_total += weight;
        }
    }
    if (cpu_total > 0 && stages->total.sides[other_side(side)].state == RUN_FINISHED)
        state->progress = cpu_done / cpu_total;
    else if (state->shards_total > 0)
        state->progress = state->shards_done / state->shards_total;
    bool has_pace = state->progress >= LEAST_PROGRESS_FOR_PACE && state->progress < 1;
    if (has_pace && !state->is_waiting)
        state->seconds_left = (live->as_of - runners->began) * (1 / state->progress - 1);
}

static const char *find_clear_loss(Arena *arena, const StageAnalysis *stages,
                                   const Settings *settings)
{
    const Failure *fault = NULL;
    LIST_EACH (failure, &stages->failures) {
        if (failure->is_abandoned)
            continue;
        /* Nothing is clear beside a baseline that broke off itself. */
        if (failure->side == SIDE_BASELINE)
            return NULL;
        if (!fault && failure_is_own_fault(failure))
            fault = failure;
    }
    if (fault)
        return arena_printf(arena, "an execution has failed in %s (%s)", fault->stage,
                            cause_name(fault->cause));
    LIST_EACH (row, &stages->rows) {
        double peak = row->sides[SIDE_TREATMENT].mem_peak;
        if (peak > settings->mem_limit)
            return arena_printf(arena, "a peak of %s in %s is over the memory limit",
                                number_bytes(peak).text, row_title(arena, row));
    }
    return outlook_clear_loss(arena, stages, settings);
}

Live live_of(Arena *arena, const StageAnalysis *stages, const Arm *baseline, const Arm *treatment,
             const Settings *settings)
{
    Live live = {.as_of = NAN, .is_silent = true};
    Runners runners[] = {find_runners(&live, arena, baseline, SIDE_BASELINE),
                         find_runners(&live, arena, treatment, SIDE_TREATMENT)};
    EACH_SIDE (side) {
        LiveArm *state = &live.arms[side];
        if (!state->is_running)
            continue;
        live.is_running = true;
        measure_progress(&live, stages, side, &runners[side]);
        if (live.as_of - state->last_row < NOTABLE_SILENCE_SECONDS)
            live.is_silent = false;
        else
            state->seconds_left = NAN;
    }
    if (!live.is_running)
        return (Live){0};
    if (live.arms[SIDE_TREATMENT].is_running)
        retries_find(&live.retries, arena, stages, SIDE_TREATMENT, settings);
    if (live.arms[SIDE_BASELINE].is_running)
        retries_find(&live.retries, arena, stages, SIDE_BASELINE, settings);
    live.change = outlook_estimate(&live.paired_shards, stages);
    if (baseline->trials.count > 0)
        live.clear_loss = find_clear_loss(arena, stages, settings);
    return live;
}

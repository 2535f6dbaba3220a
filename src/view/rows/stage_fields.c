#include "view/rows/stage_fields.h"

#include "base/text/ratio.h"
#include "view/panes/stage.h"
#include "view/phrases.h"
#include "view/rows/changes.h"
#include "view/rows/part.h"

#include <math.h>

static const StageResult *stage_at(const Place *at)
{
    return at->row->item;
}

static bool has_baseline(const void *item)
{
    return ((const StageResult *)item)->sides[SIDE_BASELINE].is_present;
}

static bool has_treatment(const void *item)
{
    return ((const StageResult *)item)->sides[SIDE_TREATMENT].is_present;
}

static bool has_provisional(const void *item)
{
    return !isnan(((const StageResult *)item)->provisional_pct);
}

bool stage_is_provisional(const StageResult *stage)
{
    return isnan(stage->cpu_pct) && !isnan(stage->provisional_pct);
}

/* The arm that has yet to finish, if there is one. */
static const StageSide *side_in_progress(const StageResult *stage)
{
    const StageSide *a = &stage->sides[SIDE_BASELINE];
    const StageSide *b = &stage->sides[SIDE_TREATMENT];
    if (b->state != RUN_FINISHED)
        return b;
    return a->state != RUN_FINISHED || !b->is_present ? a : b;
}

/* A running arm may have executions yet to start, whose shards only the other arm's count shows. */
static double expected_shards(const StageResult *stage, const StageSide *side)
{
    if (side->state != RUN_RUNNING || isnan(side->total_shards) || stage->executions.count == 1)
        return side->total_shards;
    return fmax(stage->sides[SIDE_BASELINE].total_shards,
                stage->sides[SIDE_TREATMENT].total_shards);
}

static Value get_work(const Place *at)
{
    return value_text(work_check_name(stage_at(at)->work));
}

static Value get_state(const Place *at)
{
    const StageSide *side = field_member(at);
    return value_text(run_state_name(side->state));
}

static Value skew_object(Arena *arena, const Skew *skew)
{
    bool is_known = skew->worst_shard >= 0;
    Values members = {0};
    values_add(arena, &members, "median", value_number(is_known ? skew->median : NAN));
    values_add(arena, &members, "worst", value_number(is_known ? skew->worst : NAN));
    values_add(arena, &members, "worst_shard",
               value_number(is_known ? (double)skew->worst_shard : NAN));
    return value_object(members);
}

static Value get_skews(const Place *at)
{
    const StageSide *side = field_member(at);
    if (!side->shards.count)
        return value_text(NULL);
    Values members = {0};
    values_add(at->arena, &members, "cpu", skew_object(at->arena, &side->cpu_skew));
    values_add(at->arena, &members, "items", skew_object(at->arena, &side->items_skew));
    values_add(at->arena, &members, "memory", skew_object(at->arena, &side->memory_skew));
    return value_object(members);
}

static Value get_tested(const Place *at)
{
    static const char *const NAMES[] = {
        [TESTED_SUM] = "sum", [TESTED_LEVEL] = "level", [TESTED_OUTLIERS] = "shards"};
    const StageResult *stage = stage_at(at);
    return value_text(stage->estimate.basis ? NAMES[stage->tested] : NULL);
}

static Value get_outliers(const Place *at)
{
    Values shards = {0};
    LIST_EACH (shard, &stage_at(at)->outliers) {
        Values members = {0};
        values_add(at->arena, &members, "execution_id", value_text(shard->execution));
        values_add(at->arena, &members, "shard", value_number(shard->index));
        values_add(at->arena, &members, "cpu_baseline", value_number(shard->cpu[SIDE_BASELINE]));
        values_add(at->arena, &members, "cpu_treatment", value_number(shard->cpu[SIDE_TREATMENT]));
        values_add(at->arena, &shards, NULL, value_object(members));
    }
    return value_list(shards);
}

static ShortText count_change(double count)
{
    return number_signed(number_count(count), count);
}

static void cell_cpu(Cell *cell, const StageSide *side)
{
    if (!side->is_present)
        return;
    cell_number(cell, side->cpu, number_seconds, MEANING_PLAIN);
    if (side->state != RUN_FINISHED && !isnan(side->cpu)) {
        cell_printf(cell, ">%s", number_seconds(side->cpu).text);
        cell->meaning = run_state_meaning(side->state);
    }
}

static void show_cpu_baseline(Cell *cell, const Place *at)
{
    cell_cpu(cell, &stage_at(at)->sides[SIDE_BASELINE]);
}

static void show_cpu_treatment(Cell *cell, const Place *at)
{
    cell_cpu(cell, &stage_at(at)->sides[SIDE_TREATMENT]);
}

static void show_cpu_pct(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (stage_is_provisional(stage)) {
        cell_printf(cell, "%s*", ratio_or_percent(stage->provisional_pct).text);
        cell->meaning = MEANING_WARNING;
        return;
    }
    bool is_judged = stage->estimate.change == stage->cpu_pct;
    cell_number(cell, stage->cpu_pct, number_change,
                is_judged ? stage_cpu_meaning(stage, at->settings) : MEANING_QUIET);
}

static void show_bar(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (stage_is_provisional(stage))
        cell_bar(cell, at, stage->provisional_pct, MEANING_WARNING);
    else
        cell_bar(cell, at, stage->estimate.change, stage_cpu_meaning(stage, at->settings));
}

static void show_interval(Cell *cell, const Place *at)
{
    cell_interval(cell, stage_at(at)->cpu_pct_low, stage_at(at)->cpu_pct_high);
}

static void show_per_item(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    bool is_judged =
        stage->estimate.change == at->figure && stage->estimate.change != stage->cpu_pct;
    cell->rank = at->figure;
    if (is_judged)
        cell_number(cell, at->figure, number_change, stage_cpu_meaning(stage, at->settings));
}

static void show_memory_delta(Cell *cell, const Place *at)
{
    cell_number(cell, at->figure, number_bytes_change,
                stage_memory_meaning(stage_at(at), at->settings));
}

static void show_p_value(Cell *cell, const Place *at)
{
    if (isnan(at->figure) && !isnan(stage_at(at)->cpu_pct)) {
        cell_text(cell, "untested", MEANING_WARNING);
        return;
    }
    bool is_significant = at->figure < at->settings->significance.value;
    cell_number(cell, at->figure, number_p_value, is_significant ? MEANING_PLAIN : MEANING_QUIET);
}

static void show_progress(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    const StageSide *side = side_in_progress(stage);
    cell_verdict(cell, stage->verdict);
    if (stage->verdict != VERDICT_RUNNING || !side->is_present)
        return;
    double total = expected_shards(stage, side);
    if (side->shards_done < total)
        cell_printf(cell, "running %.0f/%.0f", side->shards_done, total);
    else if (isnan(side->total_shards) && side->shards_done > 0)
        cell_printf(cell, "running %.0f/?", side->shards_done);
}

static void show_work(Cell *cell, const Place *at)
{
    const StageResult *stage = stage_at(at);
    if (!has_baseline(stage) || !has_treatment(stage))
        return;
    cell_text(cell, work_check_name(stage->work),
              stage->work == WORK_DIFFERS ? MEANING_WARNING : MEANING_QUIET);
    if (stage->work == WORK_DIFFERS && !isnan(stage->work_pct))
        cell_printf(cell, "differs %s", number_change(stage->work_pct).text);
}

static void show_shards(Cell *cell, const Place *at)
{
    const StageSide *side = side_in_progress(stage_at(at));
    if (!side->is_present || isnan(side->total_shards))
        return;
    cell_number(cell, side->total_shards, number_count, MEANING_QUIET);
    if (side->state != RUN_FINISHED) {
        cell_printf(cell, "%s/%s", number_count(side->shards_done).text,
                    number_count(expected_shards(stage_at(at), side)).text);
        cell->meaning = run_state_meaning(side->state);
    }
}

#define OF(member) MEMBER(StageResult, member)
#define OF_A(member) OF(sides[SIDE_BASELINE].member), .is_known = has_baseline
#define OF_B(member) OF(sides[SIDE_TREATMENT].member), .is_known = has_treatment
#define SIDE(side, getter) .offset = offsetof(StageResult, sides[side]), .get = (getter)
/* Two fields, one for each arm. */
#define OF_BOTH(key, member, unit)                                                                 \
    {key "_baseline", OF_A(member), unit},                                                         \
    {                                                                                              \
        key "_treatment", OF_B(member), unit                                                       \
    }

static const Field fields[] = {
    {"pipeline", OF(pipeline)},
    {"stage", OF(stage), COLUMN(10, "stage", 0), .show = show_name},
    {"verdict", VERDICT_OF(StageResult), COLUMN(120, "verdict", 0), .show = show_progress,
     .is_gist = true},
    {"cpu_baseline", OF_A(cpu), AS_SECONDS, COLUMN(20, "cpu A", 4), .show = show_cpu_baseline},
    {"cpu_treatment", OF_B(cpu), AS_SECONDS, COLUMN(30, "cpu B", 4), .show = show_cpu_treatment},
    {"cpu_delta", OF(cpu_delta), AS_NUMBER(seconds_difference), COLUMN(40, "cpu_delta", 8)},
    {"cpu_pct", OF(cpu_pct), AS_CHANGE, COLUMN(50, "cpu_pct", 0), .show = show_cpu_pct,
     .is_gist = true},
    {"bar", .kind = COLUMN_BAR, COLUMN(60, "", 3), .show = show_bar},
    {"cpu_pct_low", OF(cpu_pct_low), .kind = COLUMN_NUMBER, COLUMN(70, "95% interval", 7),
     .show = show_interval},
    {"cpu_pct_high", OF(cpu_pct_high), AS_CHANGE},
    {"cpu_per_item_pct", OF(cpu_per_item_pct), AS_CHANGE, COLUMN(80, "per item", 2),
     .show = show_per_item},
    {"judged_pct", OF(estimate.change), AS_CHANGE},
    {"provisional_pct", OF(provisional_pct), AS_CHANGE},
    {"provisional_shards", OF(provisional_shards), AS_COUNT, .is_known = has_provisional},
    {"p_value", OF(estimate.p_value), AS_P_VALUE, COLUMN(110, "p-value", 1), .show = show_p_value},
    {"p_basis", OF(estimate.basis)},
    {"p_shards", OF(p_shards), AS_P_VALUE, COLUMN(170, "p_shards", 14), QUIETLY},
    {"detectable_pct", OF(estimate.detectable), AS_NUMBER(number_percent)},
    {"repeats_needed", OF(repeats_needed), AS_COUNT},
    {"mem_peak_baseline", OF_A(mem_peak), AS_BYTES},
    {"mem_peak_treatment", OF_B(mem_peak), AS_BYTES, COLUMN(90, "peak B", 11)},
    {"mem_peak_delta", OF(mem_peak_delta), AS_NUMBER(number_bytes_change),
     COLUMN(100, "mem_peak_delta", 1), .show = show_memory_delta},
    {"mem_peak_pct", OF(mem_peak_pct), AS_CHANGE},
    {"work", .get = get_work, AS_WORD, COLUMN(130, "work", 6), .show = show_work},
    {"work_pct", OF(work_pct), AS_CHANGE},
    OF_BOTH("work", work, AS_COUNT),
    OF_BOTH("items", items, AS_COUNT),
    {"items_delta", OF(items_delta), AS_NUMBER(count_change), COLUMN(140, "items_delta", 13),
     QUIETLY},
    OF_BOTH("bytes", bytes, AS_BYTES),
    {"bytes_delta", OF(bytes_delta), AS_NUMBER(number_bytes_change), COLUMN(150, "bytes_delta", 15),
     QUIETLY},
    OF_BOTH("stage", name, AS_WORD),
    {"state_baseline", SIDE(SIDE_BASELINE, get_state), .is_known = has_baseline},
    {"state_treatment", SIDE(SIDE_TREATMENT, get_state), .is_known = has_treatment},
    {"shards", AS_COUNT, COLUMN(160, "shards", 12), .show = show_shards},
    OF_BOTH("shards", total_shards, AS_COUNT),
    OF_BOTH("shards_done", shards_done, AS_COUNT),
    OF_BOTH("failed_attempts", failed_attempts, AS_COUNT),
    OF_BOTH("lost_attempts", lost_attempts, AS_COUNT),
    OF_BOTH("wasted_cpu", wasted_cpu, AS_SECONDS),
    OF_BOTH("stragglers", stragglers, AS_COUNT),
    OF_BOTH("elapsed", elapsed, AS_SECONDS),
    {"elapsed_pct", OF(elapsed_pct), AS_CHANGE, COLUMN(180, "wall (noisy)", 9), QUIETLY},
    {"why", OF(why)},
    {"notes", OF(notes)},
    {"trial_cpu_baseline", OF(sides[SIDE_BASELINE].trial_cpu), .outlet = OUTLET_JSON},
    {"trial_cpu_treatment", OF(sides[SIDE_TREATMENT].trial_cpu), .outlet = OUTLET_JSON},
    {"skew_baseline", SIDE(SIDE_BASELINE, get_skews), .outlet = OUTLET_JSON},
    {"skew_treatment", SIDE(SIDE_TREATMENT, get_skews), .outlet = OUTLET_JSON},
    {"tested", .get = get_tested, AS_WORD},
    {"level_pct", OF(level_pct), AS_CHANGE},
    {"history_runs", OF(history_runs), AS_COUNT},
    {"history_cpu", OF(history_cpu), .outlet = OUTLET_JSON},
    {"outlying_shards", .get = get_outliers, .outlet = OUTLET_JSON},
    {"id", ROW_ID},
};

static Strings stage_remarks(Arena *arena, const Row *row)
{
    const StageResult *stage = row->item;
    return row_sentences(arena, stage->verdict == VERDICT_UNCHANGED ? "" : stage->why,
                         &stage->notes);
}

static RowChange stage_change(const Row *row, const Settings *settings)
{
    const StageResult *stage = row->item;
    double change = stage_is_provisional(stage) ? stage->provisional_pct : stage->cpu_pct;
    return (RowChange){stage->cpu_pct_low, change, stage->cpu_pct_high, settings->noise.value};
}

const RowOps stage_ops = {
    .name = "stage",
    .sum_name = "pipeline",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .last_released = "notes",
    .open_hint = "shards",
    .describe = describe_stage,
    .below = &part_view,
    .remarks = stage_remarks,
    .change = stage_change,
};

/* Tests a row's change in CPU, and gives the row its verdict with the reason. */
#include "analysis/stages/row.h"

#include "base/text/number.h"

#include <ctype.h>

#define INTERVAL_LEVEL 0.05

typedef enum CpuMove {
    CPU_BETTER,
    CPU_SAME,
    CPU_UNPROVEN_GAIN,
    CPU_UNPROVEN_LOSS,
    CPU_WORSE,
} CpuMove;

typedef enum MemoryMove { MEMORY_BETTER, MEMORY_SAME, MEMORY_WORSE } MemoryMove;

static const Verdict VERDICTS[CPU_WORSE + 1][MEMORY_WORSE + 1] = {
    [CPU_BETTER] = {VERDICT_IMPROVED, VERDICT_IMPROVED, VERDICT_TRADEOFF},
    [CPU_SAME] = {VERDICT_IMPROVED, VERDICT_UNCHANGED, VERDICT_REGRESSED},
    [CPU_UNPROVEN_GAIN] = {VERDICT_IMPROVED, VERDICT_INCONCLUSIVE, VERDICT_REGRESSED},
    [CPU_UNPROVEN_LOSS] = {VERDICT_INCONCLUSIVE, VERDICT_INCONCLUSIVE, VERDICT_REGRESSED},
    [CPU_WORSE] = {VERDICT_TRADEOFF, VERDICT_REGRESSED, VERDICT_REGRESSED},
};

static bool fit_trials(TrialTest *test, const OpenRow *row, const StageContext *context)
{
    TrialCost *costs[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
    EACH_SIDE (side) {
        counts[side] = context->arms[side]->trials.count;
        costs[side] = ARENA_NEW(context->scratch, TrialCost, counts[side]);
        if (!costs[side])
            return false;
        for (size_t trial = 0; trial < counts[side]; trial++) {
            costs[side][trial] = row->trials[side][trial].cpu;
            if (row->has_unequal_shards)
                costs[side][trial].blocks[0] = NAN;
        }
    }
    return trial_test_fit(test, costs[SIDE_BASELINE], counts[SIDE_BASELINE], costs[SIDE_TREATMENT],
                          counts[SIDE_TREATMENT]);
}

static void test_cpu(OpenRow *row, const StageContext *context)
{
    StageResult *result = &row->result;
    TrialTest test;
    if (!row_is_comparable(row) || !fit_trials(&test, row, context))
        return;
    double level = context->settings->significance.value;
    double expected = log(row->work_scale);
    double margin = trial_test_margin(&test, INTERVAL_LEVEL);
    result->p_value = trial_test_p_value(&test, expected);
    result->p_basis = !test.used_trials ? "blocks" : test.used_blocks ? "trials+blocks" : "trials";
    result->cpu_pct_low = expm1(test.difference - margin);
    result->cpu_pct_high = expm1(test.difference + margin);
    result->detectable_pct =
        fmax(expm1(trial_test_margin(&test, level)), context->settings->noise.value);
    if (!row->obstacle && exceeds(result->judged_pct, context->settings->noise.value) &&
        !(result->p_value < level))
        result->repeats_needed = trial_test_trials_needed(&test, expected, level);
}

static CpuMove cpu_move(const StageResult *result, const StageContext *context)
{
    if (!exceeds(result->judged_pct, context->settings->noise.value))
        return CPU_SAME;
    bool is_proven = !result->p_basis || result->p_value < context->settings->significance.value;
    if (result->judged_pct < 0)
        return is_proven ? CPU_BETTER : CPU_UNPROVEN_GAIN;
    return is_proven ? CPU_WORSE : CPU_UNPROVEN_LOSS;
}

static MemoryMove memory_move(const StageResult *result, const StageContext *context)
{
    if (!exceeds(result->mem_peak_pct, context->settings->mem_threshold))
        return MEMORY_SAME;
    return result->mem_peak_pct < 0 ? MEMORY_BETTER : MEMORY_WORSE;
}

static bool is_unproven(CpuMove move)
{
    return move == CPU_UNPROVEN_GAIN || move == CPU_UNPROVEN_LOSS;
}

static const char *describe_cpu(const OpenRow *row, const StageContext *context, CpuMove move)
{
    const StageResult *result = &row->result;
    Arena *arena = context->scratch;
    const char *subject = row->work_scale == 1                             ? "CPU"
                          : context->settings->normalize == NORMALIZE_BYTE ? "CPU per byte"
                                                                           : "CPU per item";
    if (isnan(result->judged_pct))
        return "Neither arm used measurable CPU";
    if (move == CPU_SAME)
        return arena_printf(arena, "%s moved %s, within the noise threshold of %s", subject,
                            number_change(result->judged_pct).text,
                            number_percent(context->settings->noise.value).text);
    const char *test = result->p_basis
                           ? arena_printf(arena, "p = %s", number_p_value(result->p_value).text)
                           : "untested";
    return arena_printf(arena, "%s %s %s%s (%s)", subject, result->judged_pct < 0 ? "fell" : "rose",
                        number_percent(fabs(result->judged_pct)).text,
                        is_unproven(move) ? ", which noise could explain" : "", test);
}

static const char *describe_memory(const StageResult *result, Arena *arena, MemoryMove move)
{
    if (isnan(result->mem_peak_pct))
        return "";
    if (move == MEMORY_SAME)
        return ", and peak memory held";
    return arena_printf(arena, ", and peak memory %s %s (%s)",
                        move == MEMORY_BETTER ? "fell" : "rose",
                        number_percent(fabs(result->mem_peak_pct)).text,
                        number_bytes_change(result->mem_peak_delta).text);
}

static const char *describe_change(const OpenRow *row, const StageContext *context)
{
    const StageResult *result = &row->result;
    return arena_printf(context->scratch, "%s%s.",
                        describe_cpu(row, context, cpu_move(result, context)),
                        describe_memory(result, context->scratch, memory_move(result, context)));
}

static void conclude(OpenRow *row, Arena *arena, Verdict verdict, const char *format, ...)
    PRINTF_LIKE(4);

static void conclude(OpenRow *row, Arena *arena, Verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *why = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    row->result.verdict = verdict;
    row->result.why = why;
    if (islower((unsigned char)why[0]))
        row->result.why = arena_printf(arena, "%c%s", why[0] - 'a' + 'A', why + 1);
}

static const char *why_untested(const OpenRow *row)
{
    const StageSide *baseline = &row->result.sides[SIDE_BASELINE];
    if (row->has_unequal_shards)
        return "one run an arm, with unequal shard counts";
    if (baseline->total_shards < TRIAL_BLOCKS)
        return "one run an arm, of fewer than 4 shards";
    return "one run an arm, without the CPU of its shards";
}

static void judge_change(OpenRow *row, const StageContext *context)
{
    StageResult *result = &row->result;
    CpuMove move = cpu_move(result, context);
    Verdict verdict = VERDICTS[move][memory_move(result, context)];
    const char *direction = move == CPU_UNPROVEN_GAIN ? "gain" : "loss";
    if (!isnan(result->repeats_needed))
        ROW_NOTE(row, context, "unproven %s: %s repeats of each arm should settle it", direction,
                 number_count(result->repeats_needed).text);
    else if (is_unproven(move))
        ROW_NOTE(row, context, "unproven %s: no practical number of repeats would settle it",
                 direction);
    if (result->p_basis)
        ROW_NOTE(row, context, "the smallest change that the test could have detected is %s",
                 number_percent(result->detectable_pct).text);
    else if (!isnan(result->judged_pct))
        ROW_NOTE(row, context, "untested (%s): the threshold alone decides", why_untested(row));
    result->is_unproven_gain = move == CPU_UNPROVEN_GAIN && verdict == VERDICT_INCONCLUSIVE;
    row->is_untested = !result->p_basis && !isnan(result->judged_pct);
    conclude(row, context->arena, verdict, "%s", describe_change(row, context));
}

static void judge_unfinished(OpenRow *row, const StageContext *context)
{
    bool is_baseline = row->progress[SIDE_BASELINE] > row->progress[SIDE_TREATMENT];
    Side side = is_baseline ? SIDE_BASELINE : SIDE_TREATMENT;
    Progress progress = row->progress[side];
    const char *who = row->progress[other_side(side)] == progress
                          ? "each arm"
                          : arena_printf(context->scratch, "the %s", side_name(side));
    const char *where = row->result.kind == STAGE_SINGLE ? "this stage" : "a stage";
    const StageResult *result = &row->result;
    Arena *arena = context->arena;
    if (progress == PROGRESS_FAILED) {
        conclude(row, arena, VERDICT_FAILED, "%s failed in %s, so its CPU is partial.", who, where);
    } else if (progress == PROGRESS_STOPPED) {
        conclude(row, arena, VERDICT_STOPPED,
                 "%s fell silent in %s without a stage row, so its CPU is partial.", who, where);
    } else if (progress == PROGRESS_MISSING) {
        conclude(row, arena, VERDICT_INCONCLUSIVE, "%s is incomplete: a run has no rows for %s.",
                 who, where);
    } else if (isnan(result->provisional_pct)) {
        conclude(row, arena, VERDICT_RUNNING, "%s is still running.", who);
    } else {
        conclude(row, arena, VERDICT_RUNNING,
                 "%s is still running. Provisionally, CPU moved %s over the shards that have "
                 "finished in both arms.",
                 who, number_change(result->provisional_pct).text);
    }
}

/* A clause on why the row's CPU says nothing, or NULL. */
static const char *unusable_cpu(const StageResult *result, Arena *arena)
{
    EACH_SIDE (side)
        if (!isfinite(result->sides[side].cpu))
            return arena_printf(arena, "the %s's CPU is unknown", side_name(side));
    /* Zephyr stores a counter that it lacks as 0. */
    EACH_SIDE (side)
        if (result->sides[side].cpu <= 0 && result->sides[other_side(side)].cpu != 0)
            return arena_printf(arena, "the %s reports no CPU at all", side_name(side));
    if (isnan(result->judged_pct) && result->sides[SIDE_BASELINE].cpu > 0)
        return "the change in CPU is too large to be a measurement";
    return NULL;
}

static void judge_finished(OpenRow *row, const StageContext *context)
{
    const char *unusable = unusable_cpu(&row->result, context->scratch);
    if (unusable || row->obstacle)
        conclude(row, context->arena, VERDICT_INCONCLUSIVE, "%s.",
                 row->obstacle ? row->obstacle : unusable);
    else
        judge_change(row, context);
}

void row_judge(OpenRow *row, const StageContext *context)
{
    test_cpu(row, context);
    const StageSide *treatment = &row->result.sides[SIDE_TREATMENT];
    bool is_over_limit = treatment->mem_peak > context->settings->mem_limit;
    if (is_over_limit)
        ROW_NOTE(row, context, "the treatment's peak is %s, against a memory limit of %s",
                 number_bytes(treatment->mem_peak).text,
                 number_bytes(context->settings->mem_limit).text);
    if (!row_is_finished(row))
        judge_unfinished(row, context);
    else if (!row->is_matched)
        conclude(row, context->arena, treatment->is_present ? VERDICT_ADDED : VERDICT_REMOVED,
                 "Only the %s has this %s.",
                 side_name(treatment->is_present ? SIDE_TREATMENT : SIDE_BASELINE),
                 row->result.kind == STAGE_SINGLE ? "stage" : "pipeline");
    else if (is_over_limit)
        conclude(row, context->arena, VERDICT_REGRESSED,
                 "The treatment went over the memory limit, which outweighs whatever CPU did.");
    else
        judge_finished(row, context);
}

void row_defer_to_sum(OpenRow *row, const StageContext *context)
{
    StageResult *result = &row->result;
    if (!row_is_finished(row))
        return;
    const char *reason = "The plan changed, so work may have moved between stages, and the "
                         "pipeline's sum decides.";
    bool was_judged = row->is_matched && !row->obstacle && !unusable_cpu(result, context->scratch);
    if (was_judged && result->verdict != VERDICT_UNCHANGED)
        conclude(row, context->arena, VERDICT_CHANGED, "%s %s", describe_change(row, context),
                 reason);
    else if (result->verdict == VERDICT_REGRESSED)
        conclude(row, context->arena, VERDICT_CHANGED, "%s %s", result->why, reason);
    else if (!row->is_matched)
        conclude(row, context->arena, result->verdict, "%s %s", result->why, reason);
    result->is_unproven_gain = false;
    row->decides = false;
}

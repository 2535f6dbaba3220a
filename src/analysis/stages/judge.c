#include "analysis/stages/judge.h"

#include "analysis/stages/noise_trials.h"
#include "base/text/number.h"

#include <assert.h>
#include <ctype.h>

/*
 * A model of noise completes a comparable row's estimate, whose change is known already. It returns
 * false when the row lacks the evidence that it needs. The first that applies is used.
 */
typedef bool (*NoiseModel)(OpenRow *row, const StageContext *context);

static const NoiseModel NOISE_MODELS[] = {noise_from_trials};

/* By the shift in CPU, and then by whether peak memory fell, held or rose. */
static const Verdict VERDICTS[SHIFT_COUNT][3] = {
    [SHIFT_GAIN] = {VERDICT_IMPROVED, VERDICT_IMPROVED, VERDICT_TRADEOFF},
    [SHIFT_UNPROVEN_GAIN] = {VERDICT_IMPROVED, VERDICT_INCONCLUSIVE, VERDICT_REGRESSED},
    [SHIFT_NONE] = {VERDICT_IMPROVED, VERDICT_UNCHANGED, VERDICT_REGRESSED},
    [SHIFT_UNPROVEN_LOSS] = {VERDICT_INCONCLUSIVE, VERDICT_INCONCLUSIVE, VERDICT_REGRESSED},
    [SHIFT_LOSS] = {VERDICT_TRADEOFF, VERDICT_REGRESSED, VERDICT_REGRESSED},
};

static void test_cpu(OpenRow *row, const StageContext *context)
{
    if (!row_is_comparable(row))
        return;
    for (size_t i = 0; i < COUNT_OF(NOISE_MODELS); i++)
        if (NOISE_MODELS[i](row, context))
            break;
    /* The estimate allows for a difference in work, and the plain change in CPU does not. */
    StageResult *result = &row->result;
    double extra_work = row->work_scale - 1;
    result->cpu_pct_low = result->estimate.low * row->work_scale + extra_work;
    result->cpu_pct_high = result->estimate.high * row->work_scale + extra_work;
}

static Shift cpu_shift(const StageResult *result, const Settings *settings)
{
    Criteria criteria = {settings->noise.value, settings->significance.value, BETTER_LOWER};
    return estimate_classify(&result->estimate, &criteria);
}

/* Peaks are never tested, so the threshold alone decides. */
static Shift memory_shift(const StageResult *result, const Settings *settings)
{
    Estimate peak = estimate_untested(result->mem_peak_pct);
    return estimate_classify(&peak, &(Criteria){settings->mem_threshold, NAN, BETTER_LOWER});
}

static Verdict weigh(Shift cpu, Shift memory)
{
    assert(!shift_is_unproven(memory));
    return VERDICTS[cpu][1 + (memory == SHIFT_LOSS) - (memory == SHIFT_GAIN)];
}

static const char *describe_cpu(const OpenRow *row, const StageContext *context, Shift shift)
{
    const StageResult *result = &row->result;
    Arena *arena = context->scratch;
    const char *subject = "CPU";
    if (row->work_scale != 1)
        subject = context->settings->normalize == NORMALIZE_BYTE ? "CPU per byte" : "CPU per item";
    if (isnan(result->estimate.change))
        return "Neither arm used measurable CPU";
    if (shift == SHIFT_NONE)
        return arena_printf(arena, "%s moved %s, within the noise threshold of %s", subject,
                            number_change(result->estimate.change).text,
                            number_percent(context->settings->noise.value).text);
    const char *test = "untested";
    if (result->estimate.basis)
        test = arena_printf(arena, "p = %s", number_p_value(result->estimate.p_value).text);
    return arena_printf(arena, "%s %s %s%s (%s)", subject,
                        result->estimate.change < 0 ? "fell" : "rose",
                        number_percent(fabs(result->estimate.change)).text,
                        shift_is_unproven(shift) ? ", which noise could explain" : "", test);
}

static const char *describe_memory(const StageResult *result, Arena *arena, Shift shift)
{
    if (isnan(result->mem_peak_pct))
        return "";
    if (shift == SHIFT_NONE)
        return ", and peak memory held";
    return arena_printf(arena, ", and peak memory %s %s (%s)",
                        shift == SHIFT_GAIN ? "fell" : "rose",
                        number_percent(fabs(result->mem_peak_pct)).text,
                        number_bytes_change(result->mem_peak_delta).text);
}

static const char *describe_change(const OpenRow *row, const StageContext *context)
{
    const StageResult *result = &row->result;
    return arena_printf(
        context->scratch, "%s%s.", describe_cpu(row, context, cpu_shift(result, context->settings)),
        describe_memory(result, context->scratch, memory_shift(result, context->settings)));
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
    Shift shift = cpu_shift(result, context->settings);
    Verdict verdict = weigh(shift, memory_shift(result, context->settings));
    const char *direction = shift == SHIFT_UNPROVEN_GAIN ? "gain" : "loss";
    if (!isnan(result->repeats_needed))
        ROW_NOTE(row, context, "unproven %s: %s repeats of each arm should settle it", direction,
                 number_count(result->repeats_needed).text);
    else if (shift_is_unproven(shift))
        ROW_NOTE(row, context, "unproven %s: no practical number of repeats would settle it",
                 direction);
    if (result->estimate.basis)
        ROW_NOTE(row, context, "the smallest change that the test could have detected is %s",
                 number_percent(result->estimate.detectable).text);
    else if (!isnan(result->estimate.change))
        ROW_NOTE(row, context, "untested (%s): the threshold alone decides", why_untested(row));
    result->is_unproven_gain = shift == SHIFT_UNPROVEN_GAIN && verdict == VERDICT_INCONCLUSIVE;
    row->is_untested = !result->estimate.basis && !isnan(result->estimate.change);
    conclude(row, context->arena, verdict, "%s", describe_change(row, context));
}

static void judge_unfinished(OpenRow *row, const StageContext *context)
{
    bool is_baseline = row->progress[SIDE_BASELINE] > row->progress[SIDE_TREATMENT];
    Side side = is_baseline ? SIDE_BASELINE : SIDE_TREATMENT;
    Progress progress = row->progress[side];
    const char *who = "each arm";
    if (row->progress[other_side(side)] != progress)
        who = arena_printf(context->scratch, "the %s", side_name(side));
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
    if (isnan(result->estimate.change) && result->sides[SIDE_BASELINE].cpu > 0)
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

#include "analysis/stages/reasons.h"

#include "base/text/number.h"
#include "base/text/text.h"

#define MOST_SHARDS_NAMED 3
#define REPEATS_FOR_OUTLIERS 3
/* With this many earlier runs, more of them add little. */
#define AMPLE_HISTORY 6

/* Whether the doubt is about a change that the sums do not show. */
static bool is_hidden(const OpenRow *row, const StageContext *context, Shift shift)
{
    double change = row->result.estimate.change;
    return shift_is_unproven(shift) && (!change_exceeds(change, context->settings->noise.value) ||
                                        (change < 0) != (shift == SHIFT_UNPROVEN_GAIN));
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
    if (is_hidden(row, context, shift))
        return arena_printf(arena, "%s moved %s, but noise may be hiding a %s", subject,
                            number_change(result->estimate.change).text,
                            shift == SHIFT_UNPROVEN_GAIN ? "gain" : "loss");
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

/* "shard 3 of ID went from 0.7 s to 5.0 s", or NULL when no shard stands out. */
static const char *describe_outliers(const StageResult *result, Arena *arena)
{
    Strings clauses = {0};
    for (size_t i = 0; i < result->outliers.count && i < MOST_SHARDS_NAMED; i++) {
        const OutlyingShard *shard = &result->outliers.items[i];
        strings_add(arena, &clauses, "shard %d of %s went from %s to %s", shard->index,
                    shard->execution, number_seconds(shard->cpu[SIDE_BASELINE]).text,
                    number_seconds(shard->cpu[SIDE_TREATMENT]).text);
    }
    if (result->outliers.count > MOST_SHARDS_NAMED)
        strings_add(arena, &clauses, "and so on for %zu more",
                    result->outliers.count - MOST_SHARDS_NAMED);
    return clauses.count > 0 ? strings_join(arena, &clauses, "; ") : NULL;
}

static bool outliers_matter(const OpenRow *row, const StageContext *context)
{
    return change_exceeds(row->outliers.change, context->settings->noise.value);
}

const char *row_reason(const OpenRow *row, const StageContext *context, Shift cpu, Shift memory)
{
    const StageResult *result = &row->result;
    Arena *arena = context->scratch;
    const char *reason = arena_printf(arena, "%s%s.", describe_cpu(row, context, cpu),
                                      describe_memory(result, arena, memory));
    const char *outliers = describe_outliers(result, arena);
    if (outliers && outliers_matter(row, context))
        return arena_printf(arena, "%s Unlike the rest, %s.", reason, outliers);
    bool level_speaks = result->tested == TESTED_LEVEL || is_hidden(row, context, cpu);
    if (cpu != SHIFT_NONE && level_speaks && !isnan(result->level_pct))
        return arena_printf(arena, "%s The least disturbed shards moved %s.", reason,
                            number_change(result->level_pct).text);
    return reason;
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

static const char *advise_history(const OpenRow *row, const StageContext *context)
{
    if (row->earlier.count >= AMPLE_HISTORY)
        return "";
    return arena_printf(context->scratch,
                        "; %zu %searlier run%s of the same work (--history) may do instead",
                        AMPLE_HISTORY - row->earlier.count, row->earlier.count > 0 ? "more " : "",
                        text_plural(AMPLE_HISTORY - row->earlier.count));
}

static void note_remedy(OpenRow *row, const StageContext *context, Shift shift)
{
    StageResult *result = &row->result;
    const char *direction = shift == SHIFT_UNPROVEN_GAIN ? "gain" : "loss";
    size_t fewest = trial_count(context, SIDE_BASELINE);
    if (trial_count(context, SIDE_TREATMENT) < fewest)
        fewest = trial_count(context, SIDE_TREATMENT);
    /* Three runs an arm show whether the same shard is dear each time. */
    if (outliers_matter(row, context) && fewest < REPEATS_FOR_OUTLIERS) {
        result->repeats_needed = REPEATS_FOR_OUTLIERS;
        ROW_NOTE(
            row, context,
            "unproven %s: one shard can meet a bad host; %d repeats of each arm should settle it",
            direction, REPEATS_FOR_OUTLIERS);
    } else if (is_hidden(row, context, shift)) {
        result->repeats_needed = (double)fewest + 2;
        ROW_NOTE(row, context, "unproven %s: try %s repeats of each arm%s", direction,
                 number_count(result->repeats_needed).text, advise_history(row, context));
    } else if (!isnan(result->repeats_needed)) {
        ROW_NOTE(row, context, "unproven %s: %s repeats of each arm should settle it%s", direction,
                 number_count(result->repeats_needed).text, advise_history(row, context));
    } else {
        ROW_NOTE(row, context,
                 "unproven %s: no practical number of repeats would settle it; use a quieter host",
                 direction);
    }
}

void row_note_test(OpenRow *row, const StageContext *context, Shift cpu)
{
    const StageResult *result = &row->result;
    const char *outliers = describe_outliers(result, context->scratch);
    if (outliers && !outliers_matter(row, context))
        ROW_NOTE(row, context, "%s, which is too little to move the stage", outliers);
    if (shift_is_unproven(cpu))
        note_remedy(row, context, cpu);
    if (result->tested == TESTED_OUTLIERS)
        ROW_NOTE(row, context, "the noise comes from %s", result->noise);
    else if (result->estimate.basis)
        ROW_NOTE(
            row, context,
            "the noise comes from %s; the smallest change that the test could have detected is %s",
            result->noise, number_percent(result->estimate.detectable).text);
    else if (!isnan(result->estimate.change))
        ROW_NOTE(row, context, "untested (%s): the threshold alone decides", why_untested(row));
}

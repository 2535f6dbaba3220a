#include "analysis/series/caution.h"

#include "analysis/series/doubts.h"
#include "analysis/series/wording.h"
#include "stats/student.h"

#include <math.h>

/* A flagged row decides a comparison when its q-value is under this many times the significance. */
#define FAILING_Q 5

void series_add_detectable(SeriesResult *row, double significance)
{
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    if (!row->estimate.basis || !series_is_by_samples(row))
        return;
    double error =
        hypot(a->deviation / sqrt((double)a->count), b->deviation / sqrt((double)b->count));
    double degrees = (double)a->count + (double)b->count - 2;
    double change = student_detectable(significance, degrees) * error / fabs(a->mean);
    row->estimate.detectable = isfinite(change) ? change : NAN;
}

static const char *remedy_for_samples(const SeriesResult *row, Arena *arena, double significance)
{
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    size_t have = a->count < b->count ? a->count : b->count;
    size_t needed = student_units_needed(row->delta, hypot(a->deviation, b->deviation) / M_SQRT2,
                                         have, 0, significance);
    if (needed == 0)
        return REMEDY_MORE_RUNS;
    return arena_printf(arena, "About %zu samples an arm, %zu more than now, would settle it.",
                        needed, needed - have);
}

static void leave_open(SeriesResult *row, Arena *arena, const char *why, const char *remedy)
{
    row->verdict = VERDICT_INCONCLUSIVE;
    row->is_flagged = false;
    row->remedy = remedy;
    row->why = arena_printf(arena, "%s %s", why, remedy);
}

/* An unproven gain is worth a word only where repeats, and not mere samples, hint at it. */
static bool has_hint(const SeriesResult *row, const Caution *caution)
{
    Criteria criteria = caution->criteria;
    if (!series_is_by_samples(row))
        criteria.better = BETTER_UNKNOWN;
    /* A loss that all rows share has had one chance to arise, and not one for each. */
    size_t chances = caution->moved_with_metric && !series_is_gain(row) ? 1 : caution->rows;
    /* In a suite, a faint hint from the medians counts only if the mean bears it out. */
    if (row->suite && !change_exceeds(row->change, criteria.noise))
        chances = SIZE_MAX;
    return row->verdict == VERDICT_UNCHANGED && row->estimate.basis && !row->is_significant &&
           series_suggests_loss(&row->estimate, &criteria, chances);
}

static const char *describe_hint(const SeriesResult *row, Arena *arena)
{
    ShortText change = number_change(row->estimate.change);
    ShortText p_value = number_p_value(row->estimate.p_value);
    if (row->is_suite)
        return arena_printf(arena,
                            "The whole suite moved by %s, but another machine, or a busy one, "
                            "could do that (p = %s).",
                            change.text, p_value.text);
    if (isinf(row->estimate.change))
        return arena_printf(arena, "It changed from zero, but noise could do that (p = %s).",
                            p_value.text);
    return arena_printf(arena, "It changed by %s%s, but noise could do that (p = %s).", change.text,
                        row->suite ? " apart from its suite" : "", p_value.text);
}

static const char *remedy_for_doubt(const SeriesResult *row)
{
    if (series_is_by_samples(row))
        return "Measure again, after a warm-up.";
    if (row->baseline.runs.count > 1 && row->treatment.runs.count > 1)
        return "Two more runs of each arm would tell more.";
    return "Three runs of each arm (A1+A2+A3), on one machine, would tell more.";
}

static bool moved_with_suite(const SeriesResult *row, const Caution *caution)
{
    return row->verdict == VERDICT_UNCHANGED && row->suite &&
           row->suite->verdict != VERDICT_UNCHANGED &&
           change_exceeds(row->change, caution->criteria.noise) &&
           (row->change > 0) == (row->suite->change > 0);
}

static void allow_for_rows(SeriesResult *row, Arena *arena, const Caution *caution)
{
    row->may_be_chance = caution->allows_for_rows && !series_is_by_samples(row) &&
                         row->q_value >= FAILING_Q * caution->criteria.significance;
    if (!row->may_be_chance)
        return;
    row->remedy = "If another run of each arm shows it too, it is real.";
    strings_add(arena, &row->notes,
                "chance could give this to one of %zu rows (q = %s), so it %s nothing until "
                "more runs show it too",
                caution->rows, number_p_value(row->q_value).text,
                row->verdict == VERDICT_IMPROVED ? "proves" : "fails");
}

void series_apply_caution(SeriesResult *row, Arena *arena, const Caution *caution)
{
    const char *remedy = row->remedy;
    row->remedy = NULL;
    if (row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_CHANGED) {
        row->doubt = NULL;
        allow_for_rows(row, arena, caution);
        return;
    }
    if (series_is_by_samples(row) && !row->is_exact)
        series_doubt_samples(row, arena, &caution->criteria);
    bool may_doubt = caution->is_strong && !caution->is_metric_still;
    if (!may_doubt || row->verdict == VERDICT_MUTED)
        row->doubt = NULL;

    if (may_doubt && has_hint(row, caution) && !(row->doubt && series_is_gain(row))) {
        if (!remedy)
            remedy = remedy_for_samples(row, arena, caution->criteria.significance);
        leave_open(row, arena, describe_hint(row, arena), remedy);
    } else if (row->doubt) {
        leave_open(row, arena, row->doubt, remedy_for_doubt(row));
    } else if (row->verdict == VERDICT_IMPROVED) {
        allow_for_rows(row, arena, caution);
    } else if (moved_with_suite(row, caution)) {
        row->verdict = VERDICT_MUTED;
        row->why = "It moved with the whole suite, which is judged once, in a row of its own.";
    }
}

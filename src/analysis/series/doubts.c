#include "analysis/series/doubts.h"

#include "analysis/series/earlier.h"
#include "stats/student.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

/* A p-value is a hint when chance would give it to less than one row, and always below this. */
#define SURE_HINT 0.05
/* A loss of this many thresholds is a hint, however noisy the row. */
#define LARGE_LOSS 4
/* The standard error of a median, in interquartile ranges of one sample. */
#define MEDIAN_ERROR 0.93

bool series_suggests_loss(const Estimate *estimate, const Criteria *criteria, size_t rows)
{
    if (estimate_classify(estimate, criteria) < SHIFT_UNPROVEN_LOSS)
        return false;
    return !(estimate->p_value > fmax(SURE_HINT, 1 / (double)rows)) ||
           change_exceeds(estimate->change, LARGE_LOSS * criteria->noise);
}

static bool is_loss(const SeriesResult *row, double change, const Criteria *criteria)
{
    return change_is_loss(change, criteria->noise, row->better);
}

/* How far the treatment's units lie beyond the baseline's, without a few strays; or else 0. */
static double gap_without_strays(Doubles *a, Doubles *b)
{
    if (a->count < 2 || b->count < 2 || a->count + b->count < 5)
        return 0;
    gsl_sort(a->items, 1, a->count);
    gsl_sort(b->items, 1, b->count);
    /* What makes the baseline look bad hides a loss, so it always gives up one unit. */
    size_t a_strays = (a->count + 1) / 4;
    size_t b_strays = b->count / 4;
    double above = b->items[b_strays] - a->items[a->count - 1 - a_strays];
    double below = b->items[b->count - 1 - b_strays] - a->items[a_strays];
    return above > 0 ? above : fmin(below, 0);
}

/* `level` is the shift of the row's suite, or 0. */
static void doubt_strays(SeriesResult *row, const Fit *fit, double level, Arena *arena,
                         const Criteria *criteria)
{
    Arena scratch = {0};
    Doubles a = fit_units(&scratch, fit, RUNS_BASELINE);
    Doubles b = fit_units(&scratch, fit, RUNS_TREATMENT);
    double gap = gap_without_strays(&a, &b);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
    /* A member's runs are held without the suite's level, and its processes with it. */
    double raw = fit_has_trials(fit) ? gap + level : gap;
    double own = raw - (fit->shift - fit->own_shift);
    if (gap == 0 || !is_loss(row, scale_change(fit->scale, raw), criteria) ||
        !is_loss(row, scale_change(fit->scale, own), criteria))
        return;
    const char *units = fit_has_trials(fit) ? "runs" : "processes";
    row->doubt = arena_printf(arena,
                              "But for a stray one, B's %s all differ from A's by %s or more, so "
                              "an outlier may hide a loss.",
                              units, number_change(scale_change(fit->scale, raw)).text);
}

/*
 * Whether it lost against the rest of its suite, though not by enough in itself. A hint will do
 * once the suite has gained enough to hide much. Chance gives a loss to only half of the rows.
 */
static bool lags_behind(const Fit *fit, const MetricFit *metric, const Criteria *criteria)
{
    const SeriesResult *row = fit->row;
    if (!row->suite || row->better == BETTER_UNKNOWN ||
        change_exceeds(row->estimate.change, criteria->noise) ||
        !is_loss(row, expm1(fit->own_shift), criteria))
        return false;
    if (change_exceeds(row->suite->change, criteria->noise / 2))
        return row->estimate.p_value < fmax(SURE_HINT, 2 / (double)metric->members.count);
    return row->estimate.p_value < criteria->significance;
}

/* A faster machine hides a loss. But where many rows stayed put, it is the others that gained. */
static void doubt_laggards(const MetricFit *metric, const SeriesResult *suite, Arena *arena,
                           const Criteria *criteria)
{
    size_t laggards = 0;
    LIST_EACH (fit, &metric->members)
        laggards += lags_behind(fit, metric, criteria);
    if (4 * laggards >= metric->members.count || (change_exceeds(suite->change, criteria->noise) &&
                                                  suite->estimate.p_value < criteria->significance))
        return;
    LIST_EACH (fit, &metric->members)
        if (lags_behind(fit, metric, criteria))
            fit->row->doubt = arena_printf(
                arena, "The suite moved by %s. If that was the machine, this row changed by %s.",
                number_change(suite->change).text, number_change(expm1(fit->own_shift)).text);
}

/* Its loss is past the threshold only together with the suite's, which is within it. */
static void doubt_shared_loss(const Fit *fit, Arena *arena, const Criteria *criteria)
{
    SeriesResult *row = fit->row;
    if (row->suite && !change_exceeds(row->suite->change, criteria->noise) &&
        row->estimate.p_value < criteria->significance &&
        is_loss(row, expm1(fit->shift), criteria) &&
        !change_exceeds(row->estimate.change, criteria->noise))
        row->doubt = arena_printf(
            arena, "It changed by %s, of which the suite's %s may have been the machine.",
            number_change(expm1(fit->shift)).text, number_change(row->suite->change).text);
}

/* A suite's proven gain leaves its doubt about the machine in every row, even one that lost. */
static void doubt_contrary(const Fit *fit, const MetricFit *metric, Arena *arena,
                           const Criteria *criteria)
{
    const Fit *suite = &metric->suite;
    if (!metric->is_real || !fit->is_in_suite || fit->shift * suite->shift >= 0 ||
        !is_loss(fit->row, expm1(fit->shift), criteria))
        return;
    double error = sqrt(fmax(0, fit->variance - suite->variance));
    if (student_p_value(fit->shift, error, fit->degrees) < SURE_HINT)
        fit->row->doubt = arena_printf(arena, "It changed by %s, against its suite's %s.",
                                       number_change(expm1(fit->shift)).text,
                                       number_change(expm1(suite->shift)).text);
}

static void doubt_crowd(const Fit *fit, Arena *arena)
{
    if (fit->is_in_losing_crowd)
        fit->row->doubt = arena_printf(
            arena,
            "It changed by %s, but so did a third of its suite, as on another kind of machine.",
            number_change(fit->row->estimate.change).text);
}

static void doubt_history(const Fit *fit, const MetricFit *metric, Arena *arena,
                          const Criteria *criteria)
{
    SeriesResult *row = fit->row;
    if (!earlier_stands_alone(fit) || !is_loss(row, row->estimate.change, criteria))
        return;
    if (fit->is_baseline_unlike) {
        row->doubt = arena_printf(arena,
                                  "It changed by %s. The earlier runs that are like B may have had "
                                  "its kind of machine, or its code.",
                                  number_change(row->estimate.change).text);
        return;
    }
    Arena scratch = {0};
    double spread = fit->is_in_suite ? metric->spread : 0;
    if (earlier_may_hide_shift(fit, spread, criteria->significance, &scratch))
        row->doubt = arena_printf(arena,
                                  "It changed by %s. Only the earlier runs make that look "
                                  "like noise, and they may have run other code.",
                                  number_change(row->estimate.change).text);
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

/* Rows that scatter this widely ran on unlike machines, whose gap can swallow a common loss. */
static void doubt_level(const MetricFit *metric, SeriesResult *suite, Arena *arena,
                        const Criteria *criteria)
{
    size_t losses = 0;
    size_t gains = 0;
    size_t still = 0;
    LIST_EACH (fit, &metric->members) {
        bool has_lost = is_loss(fit->row, expm1(fit->shift), criteria);
        losses += has_lost;
        gains += !has_lost && change_exceeds(expm1(fit->shift), criteria->noise);
        still += !change_exceeds(expm1(fit->shift), criteria->noise / 2);
    }
    /* Uneven gains are no sign of that when all rows have one, or many rows stayed put. */
    bool is_gain =
        losses == 0 && (gains == metric->members.count || 4 * still >= metric->members.count);
    double loss = suite->better == BETTER_HIGHER ? -metric->suite.shift : metric->suite.shift;
    if (!is_gain && fit_has_lone_run(&metric->suite) && !metric->is_real &&
        !is_loss(suite, suite->change, criteria) &&
        change_exceeds(expm1(fmax(loss, 0) + metric->unevenness), criteria->noise))
        suite->doubt =
            arena_printf(arena,
                         "The suite moved by %s, but its rows scatter by %s about that, "
                         "as on unlike machines. A loss that all share could hide there.",
                         number_change(suite->change).text, number_percent(metric->spread).text);
}

void series_doubt_fits(const MetricFit *metric, SeriesResult *suite, Arena *arena,
                       const Criteria *criteria)
{
    LIST_EACH (fit, &metric->rows) {
        if (fit->sources) {
            doubt_shared_loss(fit, arena, criteria);
            doubt_contrary(fit, metric, arena, criteria);
            doubt_crowd(fit, arena);
            doubt_history(fit, metric, arena, criteria);
            doubt_strays(fit->row, fit, fit->is_in_suite ? metric->suite.shift : 0, arena,
                         criteria);
        }
    }
    if (!suite)
        return;
    doubt_laggards(metric, suite, arena, criteria);
    doubt_level(metric, suite, arena, criteria);
    if ((metric->may_hide_rise && suite->better != BETTER_HIGHER) ||
        (metric->may_hide_fall && suite->better != BETTER_LOWER))
        suite->doubt = "Its rows moved in two crowds. If those that gained show a faster machine, "
                       "the others lost.";
    doubt_strays(suite, &metric->suite, 0, arena, criteria);
}

static double median_error(const Summary *summary)
{
    return MEDIAN_ERROR * (summary->p75 - summary->p25) / sqrt((double)summary->count);
}

void series_doubt_samples(SeriesResult *row, Arena *arena, const Criteria *criteria)
{
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    double change = (b->median - a->median) / fabs(a->median);
    if (a->count < 3 || b->count < 3 || !isfinite(change) || !is_loss(row, change, criteria))
        return;
    double error = hypot(median_error(a), median_error(b));
    if (isfinite(error) && student_p_value(b->median - a->median, error,
                                           (double)(a->count + b->count - 2)) < SURE_HINT)
        row->doubt = arena_printf(arena,
                                  "Its median changed by %s and its mean by %s, so an outlier may "
                                  "hide a loss.",
                                  number_change(change).text, number_change(row->change).text);
}

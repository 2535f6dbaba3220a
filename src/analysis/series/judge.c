#include "analysis/series/judge.h"

#include "analysis/series/caution.h"
#include "analysis/series/metric.h"
#include "analysis/series/pairs.h"
#include "stats/permutation.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* What the rows of one metric are judged by. */
typedef struct Judge {
    Arena *arena;
    const SeriesAnalysis *analysis;
    const Settings *settings;
    size_t deciding; /* rows of any metric that have a test, and count */
    Criteria criteria;
    double strength; /* a change up to this size, in the unit of the row, does not matter */
    MetricSummary metric;
} Judge;

static bool has_zero_baseline(const SeriesResult *row)
{
    return row->baseline.summary.mean == 0;
}

static Shift classify(const SeriesResult *row, const Judge *judge)
{
    if (!(fabs(row->delta) > judge->strength))
        return SHIFT_NONE;
    Criteria criteria = judge->criteria;
    criteria.better = row->better;
    return estimate_classify(&row->estimate, &criteria);
}

/* The scenario rule is ab_test.py's: it holds a whole metric's means against the threshold. */
static bool follows_scenarios(const SeriesResult *row, const Judge *judge)
{
    return judge->analysis->rule == RULE_SCENARIO && !has_zero_baseline(row);
}

static bool is_flagged(const SeriesResult *row, const Judge *judge)
{
    if (!follows_scenarios(row, judge))
        return row->is_significant && classify(row, judge) != SHIFT_NONE;
    return row->is_significant && fabs(judge->metric.mean_change) > judge->criteria.noise &&
           fabs(judge->metric.significant_mean_change) > judge->criteria.noise;
}

static bool could_be_significant(const SeriesResult *row, const Judge *judge)
{
    if (!row->estimate.basis)
        return false;
    if (!series_has_samples(row) || !series_is_by_samples(row))
        return !isnan(row->estimate.p_value);
    return permutation_lowest_p(row->baseline.values.count, row->treatment.values.count,
                                judge->settings->resamples) < judge->criteria.significance;
}

/* 0 when no number of samples is enough, for want of resamples. */
static size_t samples_needed(const Judge *judge)
{
    for (size_t count = 1; count <= 64; count++) {
        if (permutation_lowest_p(count, count, judge->settings->resamples) <
            judge->criteria.significance)
            return count;
    }
    return 0;
}

static const char *describe_change(const SeriesResult *row, const Judge *judge)
{
    const char *size = arena_printf(judge->arena, "by %s", number_change(row->change).text);
    if (fabs(row->estimate.change - row->change) > judge->criteria.noise / 5)
        size = arena_printf(judge->arena, "%s in the mean, and by %s %s", size,
                            number_change(row->estimate.change).text,
                            row->suite ? "apart from outliers and the suite's level"
                                       : "apart from outliers");
    if (row->is_suite)
        size = arena_printf(judge->arena, "as a whole by %s", number_change(row->change).text);
    if (has_zero_baseline(row))
        size = arena_printf(judge->arena, "from zero to %s",
                            unit_format(row->treatment.summary.mean, row->unit).text);
    if (row->is_exact)
        return arena_printf(judge->arena, "This exact figure changed %s", size);
    if (!row->is_significant)
        return arena_printf(judge->arena, "It changed %s", size);
    return arena_printf(judge->arena, "It changed %s (p = %s)", size,
                        number_p_value(row->estimate.p_value).text);
}

/* For a significant row: what the noise threshold was held against. */
static const char *explain_threshold(const SeriesResult *row, const Judge *judge)
{
    const char *change = describe_change(row, judge);
    const MetricSummary *metric = &judge->metric;
    if (has_zero_baseline(row))
        return arena_printf(judge->arena, "%s.", change);
    if (!follows_scenarios(row, judge) || metric->scenarios == 1)
        return arena_printf(judge->arena, "%s, %s the %s noise threshold.", change,
                            row->is_flagged ? "past" : "within",
                            number_percent(judge->criteria.noise).text);
    return arena_printf(judge->arena,
                        "%s. The metric moved %s over all its scenarios and %s over the "
                        "significant ones; both %s the %s noise threshold.",
                        change, number_change(metric->mean_change).text,
                        number_change(metric->significant_mean_change).text,
                        row->is_flagged ? "are past" : "would have to pass",
                        number_percent(judge->criteria.noise).text);
}

static const char *say_what_is_needed(const SeriesResult *row, const Judge *judge)
{
    ShortText level = number_exact(judge->criteria.significance);
    size_t needed = samples_needed(judge);
    if (!series_has_samples(row))
        return "a test needs samples, or their number and standard deviation";
    if (needed == 0)
        return arena_printf(judge->arena, "more than %zu resamples are needed for p < %s",
                            judge->settings->resamples, level.text);
    return arena_printf(judge->arena, "at least %zu samples a side are needed for p < %s", needed,
                        level.text);
}

static const char *explain_insignificant(const SeriesResult *row, const Judge *judge)
{
    if (row->estimate.change == 0 && row->delta == 0)
        return "The means are equal.";
    if (fabs(row->delta) <= judge->strength)
        return "The change is within the absolute strength.";
    if (!could_be_significant(row, judge))
        return "The change is within the noise threshold.";
    return "The change is not significant.";
}

static void decide(SeriesResult *row, Verdict verdict, const char *why)
{
    row->verdict = verdict;
    row->why = why;
}

static void judge_change(SeriesResult *row, const Judge *judge)
{
    Arena *arena = judge->arena;
    Shift shift = classify(row, judge);
    if (row->is_flagged) {
        /* The scenario rule also flags a small change in a metric that moved as a whole. */
        shift = series_is_gain(row) ? SHIFT_GAIN : SHIFT_LOSS;
        decide(row, shift_verdict(shift, row->better), explain_threshold(row, judge));
    } else if (series_is_mixed(row)) {
        decide(row, VERDICT_INCONCLUSIVE,
               "Each arm pools results that lie several times apart, as different benchmarks of "
               "one name would. A change in the faster would not show.");
    } else if (row->is_significant) {
        decide(row, shift == SHIFT_NONE ? VERDICT_UNCHANGED : VERDICT_MUTED,
               explain_threshold(row, judge));
    } else if (shift == SHIFT_NONE || could_be_significant(row, judge)) {
        decide(row, VERDICT_UNCHANGED, explain_insignificant(row, judge));
    } else if (shift_is_unproven(shift)) {
        const char *need = say_what_is_needed(row, judge);
        LIST_PUSH(arena, &row->notes, need);
        decide(row, shift_verdict(shift, row->better),
               arena_printf(arena, "%s, but %s.", describe_change(row, judge), need));
    } else {
        decide(row, shift_verdict(shift, row->better),
               arena_printf(arena, "%s, untested: with one sample a side, the threshold decides.",
                            describe_change(row, judge)));
    }
}

/* The first release's verdicts, which `analyze` keeps, know no doubt. */
static void judge_with_caution(SeriesResult *row, const Judge *judge)
{
    judge_change(row, judge);
    Caution caution = {.criteria = judge->criteria, .rows = row->is_suite ? 1 : judge->deciding};
    caution.criteria.better = row->better;
    caution.is_strong = fabs(row->delta) > judge->strength || judge->strength == 0;
    caution.is_metric_still = follows_scenarios(row, judge) && judge->metric.scenarios > 1 &&
                              !(fabs(judge->metric.mean_change) > judge->criteria.noise);
    caution.allows_for_rows = !follows_scenarios(row, judge);
    double common = judge->metric.geomean_change;
    caution.moved_with_metric = !row->suite && !row->is_suite && !series_is_by_samples(row) &&
                                common * row->change > 0 &&
                                change_exceeds(common, judge->criteria.noise);
    series_add_detectable(row, judge->criteria.significance);
    if (judge->settings->basis == BASIS_AUTO)
        series_apply_caution(row, judge->arena, &caution);
}

static void judge_failure(SeriesResult *row, Arena *arena)
{
    const SeriesFailure *failure = row->treatment.failure;
    const char *where = row->baseline.failure ? "both arms" : "the treatment";
    if (!failure) {
        failure = row->baseline.failure;
        where = "the baseline";
    }
    assert(failure);
    decide(row, failure->verdict,
           arena_printf(arena, "It %s in %s: %s", verdict_name(failure->verdict), where,
                        failure->summary));
}

static void judge_row(SeriesResult *row, const Judge *judge)
{
    row->is_flagged = is_flagged(row, judge);
    if (series_is_comparable(row) && has_zero_baseline(row) && row->delta != 0)
        strings_add(judge->arena, &row->notes,
                    "the baseline is zero, so there is no relative change");

    if (row->ignored_because) {
        decide(row, VERDICT_IGNORED, row->ignored_because);
    } else if (row->baseline.failure || row->treatment.failure) {
        judge_failure(row, judge->arena);
    } else if (!row->baseline.is_present) {
        decide(row, VERDICT_ADDED, "Only the treatment has it.");
    } else if (!row->treatment.is_present) {
        decide(row, VERDICT_REMOVED, "Only the baseline has it.");
    } else if (row->obstacle) {
        strings_add(judge->arena, &row->notes, "cannot compare: %s", row->obstacle);
        decide(row, VERDICT_INCONCLUSIVE,
               arena_printf(judge->arena, "Cannot compare: %s.", row->obstacle));
    } else if (series_is_paired(row)) {
        series_judge_pair(row, judge->analysis, judge->arena, judge->settings);
    } else {
        judge_with_caution(row, judge);
    }
}

static void take_thresholds(Judge *judge, const char *metric)
{
    judge->criteria.significance = threshold_for(&judge->settings->significance, metric);
    judge->criteria.noise = threshold_for(&judge->settings->noise, metric);
    judge->strength = threshold_for(&judge->settings->absolute_strength, metric);
}

static void mark_significance(SeriesResult *row, const Judge *judge)
{
    row->is_significant = !row->ignored_because && fabs(row->delta) > judge->strength &&
                          (row->is_exact || row->estimate.p_value < judge->criteria.significance);
}

void series_judge(SeriesAnalysis *analysis, Arena *arena, const Settings *settings)
{
    Judge judge = {.arena = arena, .analysis = analysis, .settings = settings};
    LIST_EACH (row, &analysis->rows)
        judge.deciding += !row->ignored_because && row->estimate.basis;
    LIST_EACH (suite, &analysis->suites) {
        take_thresholds(&judge, (*suite)->metric);
        mark_significance(*suite, &judge);
        judge_row(*suite, &judge);
    }

    const SeriesResult **group = ARENA_NEW(arena, const SeriesResult *, analysis->rows.count + 1);
    size_t suites = 0;
    for (size_t first = 0, count; group && first < analysis->rows.count; first += count) {
        count = series_rows_of_metric(analysis, first);
        SeriesResult *rows = analysis->rows.items + first;
        take_thresholds(&judge, rows->metric);
        for (size_t i = 0; i < count; i++) {
            group[i] = &rows[i];
            mark_significance(&rows[i], &judge);
        }
        /* The scenario rule needs the metric's means, and the metric then needs the verdicts. */
        judge.metric = series_summarize(group, count);
        for (size_t i = 0; i < count; i++)
            judge_row(&rows[i], &judge);
        /* The suites are in the order of their metrics. */
        bool has_suite = suites < analysis->suites.count &&
                         strcmp(analysis->suites.items[suites]->metric, rows->metric) == 0;
        if (has_suite)
            group[count] = analysis->suites.items[suites++];
        MetricSummary metric = series_summarize(group, count + has_suite);
        metric.id = arena_printf(arena, "metric:%s", metric.metric);
        LIST_PUSH(arena, &analysis->metrics, metric);
    }
    LIST_EACH (suite, &analysis->suites)
        if ((*suite)->verdict != VERDICT_UNCHANGED)
            LIST_PUSH(arena, &analysis->rows, **suite);
}

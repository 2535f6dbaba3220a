#include "analysis/series/failures.h"
#include "analysis/series/steps.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

/* How many rows have each verdict. */
typedef struct Tally {
    size_t rows[VERDICT_COUNT];
    size_t unproven_gains; /* among the inconclusive */
    size_t broken;         /* failed in the treatment alone */
    size_t untested;
} Tally;

static SeriesRule choose_rule(const Arm *baseline, const Settings *settings)
{
    if (settings->rule != RULE_AUTO)
        return settings->rule;
    return baseline->series->from_metrics_json ? RULE_SCENARIO : RULE_ROW;
}

static void add_geomean(SeriesAnalysis *analysis)
{
    double sum = 0;
    LIST_EACH (row, &analysis->rows) {
        if (row->ignored_because)
            continue;
        double log_ratio = series_log_ratio(row);
        if (isnan(log_ratio)) {
            analysis->geomean_left_out++;
            continue;
        }
        sum += row->better == BETTER_HIGHER ? -log_ratio : log_ratio;
        analysis->geomean_rows++;
    }
    size_t count = analysis->geomean_rows;
    analysis->geomean_change = count > 0 ? expm1(sum / (double)count) : NAN;
}

static Tally tally_rows(SeriesAnalysis *analysis)
{
    Tally tally = {0};
    LIST_EACH (row, &analysis->rows) {
        if (row->ignored_because)
            continue;
        bool is_mixed = row->baseline.is_mixed && row->treatment.is_mixed;
        tally.rows[row->verdict]++;
        tally.unproven_gains +=
            row->verdict == VERDICT_INCONCLUSIVE && series_is_gain(row) && !is_mixed;
        tally.broken += row->verdict == VERDICT_FAILED && !row->baseline.failure;
        tally.untested += row->is_untested;
        analysis->judged += series_is_matched(row) || series_has_failed(row);
        analysis->flagged += row->is_flagged;
        analysis->one_sided += row->baseline.is_present != row->treatment.is_present;
    }
    return tally;
}

/* Names every kind of row but the unchanged and the ignored. */
static const char *describe_tally(Arena *arena, const Tally *tally, size_t judged)
{
    static const Verdict worth_naming[] = {VERDICT_FAILED,  VERDICT_STOPPED,      VERDICT_REGRESSED,
                                           VERDICT_CHANGED, VERDICT_INCONCLUSIVE, VERDICT_MUTED,
                                           VERDICT_IMPROVED};
    Strings clauses = {0};
    for (size_t i = 0; i < COUNT_OF(worth_naming); i++) {
        size_t count = tally->rows[worth_naming[i]];
        const char *name = verdict_name(worth_naming[i]);
        if (count > 0 && clauses.count == 0)
            strings_add(arena, &clauses, "%zu of %zu series %s", count, judged, name);
        else if (count > 0)
            strings_add(arena, &clauses, "%zu %s", count, name);
    }
    if (judged == 0)
        strings_add(arena, &clauses, "no series was judged");
    else if (clauses.count == 0)
        strings_add(arena, &clauses, "%zu series unchanged", judged);
    if (tally->untested > 0)
        strings_add(arena, &clauses, "%zu untested", tally->untested);
    if (tally->rows[VERDICT_REMOVED] > 0)
        strings_add(arena, &clauses, "%zu removed", tally->rows[VERDICT_REMOVED]);
    if (tally->rows[VERDICT_ADDED] > 0)
        strings_add(arena, &clauses, "%zu added", tally->rows[VERDICT_ADDED]);
    return strings_join(arena, &clauses, ", ");
}

static void conclude(SeriesAnalysis *analysis, Arena *arena)
{
    Tally tally = tally_rows(analysis);
    size_t worse = tally.broken + tally.rows[VERDICT_REGRESSED] + tally.rows[VERDICT_CHANGED];
    size_t unfinished = tally.rows[VERDICT_FAILED] + tally.rows[VERDICT_STOPPED];
    analysis->removed = tally.rows[VERDICT_REMOVED];
    /* ab_test.py knows no failures, but neither does it read the formats that mark them. */
    if (analysis->rule != RULE_SCENARIO)
        analysis->flagged += unfinished;
    if (tally.rows[VERDICT_REMOVED] > 0)
        strings_add(arena, &analysis->notes, "%zu series only in the baseline",
                    tally.rows[VERDICT_REMOVED]);
    if (tally.rows[VERDICT_ADDED] > 0)
        strings_add(arena, &analysis->notes, "%zu series only in the treatment",
                    tally.rows[VERDICT_ADDED]);

    Finding *finding = &analysis->finding;
    finding->reason = describe_tally(arena, &tally, analysis->judged);
    if (worse > 0)
        finding->outcome = OUTCOME_REGRESSION;
    else if (tally.rows[VERDICT_INCONCLUSIVE] > tally.unproven_gains || unfinished > 0 ||
             analysis->judged == 0)
        finding->outcome = OUTCOME_INCONCLUSIVE;
    if (tally.rows[VERDICT_IMPROVED] > 0)
        finding->gain = GAIN_PROVEN;
    else if (tally.unproven_gains > 0)
        finding->gain = GAIN_UNPROVEN;
}

/* A change from zero is the largest there is, and an unknown one the smallest. */
static double size_of_change(const SeriesResult *row)
{
    if (!isnan(row->change))
        return fabs(row->change);
    return fabs(row->delta) > 0 ? INFINITY : -1;
}

static int compare_urgency(const void *a, const void *b)
{
    const SeriesResult *x = a;
    const SeriesResult *y = b;
    if (x->verdict != y->verdict)
        return x->verdict < y->verdict ? -1 : 1;
    if (size_of_change(x) != size_of_change(y))
        return size_of_change(x) > size_of_change(y) ? -1 : 1;
    int order = text_compare_natural(x->id, y->id);
    return order ? order : strcmp(x->id, y->id);
}

int series_analyze(SeriesAnalysis *out, Arena *arena, const Arm *baseline, const Arm *treatment,
                   const Settings *settings, const Resampling *resampling,
                   const SeriesAnalysis *previous, Error *error)
{
    *out = (SeriesAnalysis){.rule = choose_rule(baseline, settings)};
    if (series_match(out, arena, baseline, treatment, settings, error) ||
        series_check_overlap(out, arena, baseline, treatment, error) ||
        series_check_metrics(out, arena, settings, error))
        return -1;
    series_mark_ignored(out, arena, settings);
    series_name_scenarios(out, arena);
    if (series_measure(out, arena, resampling, previous, error))
        return -1;
    series_judge(out, arena, settings);
    add_geomean(out);
    conclude(out, arena);
    LIST_SORT(&out->rows, compare_urgency);
    series_list_failures(out, arena);
    return arena_check(arena, error);
}

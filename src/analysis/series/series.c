#include "analysis/series/steps.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

/* How many rows have each verdict. */
typedef struct Tally {
    size_t rows[VERDICT_COUNT];
    size_t unproven_gains; /* among the inconclusive */
    size_t judged;         /* matched, and not ignored */
} Tally;

static SeriesRule choose_rule(const Arm *baseline, const Arm *treatment, const Settings *settings)
{
    if (settings->rule != RULE_AUTO)
        return settings->rule;
    const SeriesSet *set = baseline->series ? baseline->series : treatment->series;
    return set && set->from_metrics_json ? RULE_SCENARIO : RULE_ROW;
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

static Tally tally_rows(const SeriesAnalysis *analysis)
{
    Tally tally = {0};
    LIST_EACH (row, &analysis->rows) {
        tally.rows[row->verdict]++;
        tally.unproven_gains += row->verdict == VERDICT_INCONCLUSIVE && series_is_gain(row);
        tally.judged += series_is_matched(row) && !row->ignored_because;
    }
    return tally;
}

static const char *describe_tally(Arena *arena, const Tally *tally)
{
    static const Verdict worth_naming[] = {VERDICT_REGRESSED, VERDICT_CHANGED, VERDICT_INCONCLUSIVE,
                                           VERDICT_IMPROVED, VERDICT_MUTED};
    Strings clauses = {0};
    for (size_t i = 0; i < COUNT_OF(worth_naming); i++) {
        size_t count = tally->rows[worth_naming[i]];
        const char *name = verdict_name(worth_naming[i]);
        if (count > 0 && clauses.count == 0)
            strings_add(arena, &clauses, "%zu of %zu series %s", count, tally->judged, name);
        else if (count > 0)
            strings_add(arena, &clauses, "%zu %s", count, name);
    }
    if (clauses.count > 0)
        return strings_join(arena, &clauses, ", ");
    if (tally->judged == 0)
        return "no series was judged";
    return arena_printf(arena, "%zu series unchanged", tally->judged);
}

static void conclude(SeriesAnalysis *analysis, Arena *arena)
{
    Tally tally = tally_rows(analysis);
    size_t worse = tally.rows[VERDICT_REGRESSED] + tally.rows[VERDICT_CHANGED];
    analysis->flagged = worse + tally.rows[VERDICT_IMPROVED];
    analysis->one_sided = tally.rows[VERDICT_ADDED] + tally.rows[VERDICT_REMOVED];
    if (tally.rows[VERDICT_REMOVED] > 0)
        strings_add(arena, &analysis->notes, "%zu series only in the baseline",
                    tally.rows[VERDICT_REMOVED]);
    if (tally.rows[VERDICT_ADDED] > 0)
        strings_add(arena, &analysis->notes, "%zu series only in the treatment",
                    tally.rows[VERDICT_ADDED]);

    Finding *finding = &analysis->finding;
    finding->reason = describe_tally(arena, &tally);
    if (worse > 0)
        finding->outcome = OUTCOME_REGRESSION;
    else if (tally.rows[VERDICT_INCONCLUSIVE] > tally.unproven_gains)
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
    *out = (SeriesAnalysis){.rule = choose_rule(baseline, treatment, settings)};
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
    return arena_check(arena, error);
}

#include "analysis/series/series.h"

#include "analysis/series/check.h"
#include "analysis/series/failures.h"
#include "analysis/series/finding.h"
#include "analysis/series/ignore.h"
#include "analysis/series/judge.h"
#include "analysis/series/machines.h"
#include "analysis/series/match.h"
#include "analysis/series/measure.h"
#include "analysis/series/pairs.h"
#include "analysis/series/scenario.h"
#include "base/text/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static SeriesRule choose_rule(const Arm *baseline, const Settings *settings)
{
    if (settings->rule != RULE_AUTO)
        return settings->rule;
    return baseline->series->from_metrics_json ? RULE_SCENARIO : RULE_ROW;
}

/* A change from zero is the largest there is, and an unknown one the smallest. */
static double size_of_change(const SeriesResult *row)
{
    return isnan(row->estimate.change) ? -1 : fabs(row->estimate.change);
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
    assert(baseline->series && treatment->series);
    *out = (SeriesAnalysis){.rule = choose_rule(baseline, settings)};
    if (series_match(out, arena, baseline, treatment, settings, error) ||
        series_check_overlap(out, arena, baseline, treatment, error) ||
        series_check_metrics(out, arena, settings, error))
        return -1;
    series_note_machines(out, arena, &baseline->series->runs, &treatment->series->runs);
    series_mark_ignored(out, arena, settings);
    series_name_scenarios(out, arena);
    if (series_measure(out, arena, settings, resampling, previous, error))
        return -1;
    series_judge(out, arena, settings);
    series_find(out, arena);
    series_find_pairs(out, arena, settings);
    LIST_SORT(&out->rows, compare_urgency);
    series_list_failures(out, arena);
    return arena_check(arena, error);
}

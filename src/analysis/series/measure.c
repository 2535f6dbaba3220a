#include "analysis/series/measure.h"

#include "analysis/series/pairs.h"
#include "analysis/series/samples.h"
#include "analysis/series/units.h"
#include "base/os/threads.h"
#include "stats/false_discovery.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

typedef struct Work {
    Arena arena;
    SeriesAnalysis *analysis;
    const Settings *settings;
    const Resampling *resampling;
    OpenSeries *rows;
} Work;

static Trend summarise(SeriesSide *side, double *sorted, const SeriesSide *earlier)
{
    size_t count = side->values.count;
    if (count == 0)
        return (Trend){NAN, NAN};
    if (earlier) {
        side->summary = earlier->summary;
    } else {
        memcpy(sorted, side->values.items, count * sizeof *sorted);
        gsl_sort(sorted, 1, count);
        side->summary = summary_of_sorted(sorted, count);
    }
    return trend_of(side->values.items, &side->summary);
}

static const char *find_obstacle(const SeriesResult *row)
{
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    if (!isfinite(a->mean) && !isfinite(b->mean))
        return "neither side has a finite value";
    if (!isfinite(a->mean))
        return "the baseline has no finite value";
    if (!isfinite(b->mean))
        return "the treatment has no finite value";
    double delta = b->mean - a->mean;
    if (!isfinite(delta) || (a->mean != 0 && !isfinite(delta / a->mean)))
        return "the change is too large to express";
    return NULL;
}

static void measure_row(size_t index, size_t worker, void *payload)
{
    (void)worker;
    Work *work = payload;
    if (cancel_requested(work->resampling->cancel))
        return;
    OpenSeries *open = &work->rows[index];
    SeriesResult *row = open->row;
    const SeriesResult *earlier = open->earlier;
    open->trends[0] =
        summarise(&row->baseline, open->sorted[0], earlier ? &earlier->baseline : NULL);
    open->trends[1] =
        summarise(&row->treatment, open->sorted[1], earlier ? &earlier->treatment : NULL);

    row->delta = row->change = NAN;
    row->estimate = estimate_untested(NAN);
    if (series_is_comparable(row))
        row->obstacle = find_obstacle(row);
    if (!series_is_comparable(row))
        return;
    double baseline = row->baseline.summary.mean;
    row->delta = row->treatment.summary.mean - baseline;
    row->estimate.change = row->delta / fabs(baseline);
    if (baseline != 0)
        row->change = row->estimate.change;
}

static int prepare(Work *work, const SeriesAnalysis *previous, Error *error)
{
    Map earlier_rows = {0};
    for (size_t i = 0; previous && i < previous->rows.count; i++)
        map_put(&work->arena, &earlier_rows, previous->rows.items[i].id, i);

    work->rows = ARENA_NEW(&work->arena, OpenSeries, work->analysis->rows.count + 1);
    if (!work->rows)
        return error_no_memory(error);
    for (size_t i = 0; i < work->analysis->rows.count; i++) {
        OpenSeries *open = &work->rows[i];
        open->row = &work->analysis->rows.items[i];
        size_t earlier = map_get(&earlier_rows, open->row->id);
        if (previous && earlier != MAP_MISSING &&
            series_is_by_samples(&previous->rows.items[earlier])) {
            open->earlier = &previous->rows.items[earlier];
            continue;
        }
        open->sorted[0] = ARENA_NEW(&work->arena, double, open->row->baseline.values.count + 1);
        open->sorted[1] = ARENA_NEW(&work->arena, double, open->row->treatment.values.count + 1);
    }
    return arena_check(&work->arena, error);
}

/* Ignored rows are no part of the family. */
static int add_q_values(Work *work, Error *error)
{
    SeriesResult *rows = work->analysis->rows.items;
    size_t count = work->analysis->rows.count;
    double *values = ARENA_NEW(&work->arena, double, count + 1);
    if (!values)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        values[i] = rows[i].ignored_because ? NAN : rows[i].estimate.p_value;
    if (false_discovery_adjust(values, count, error))
        return -1;
    for (size_t i = 0; i < count; i++)
        rows[i].q_value = values[i];
    return 0;
}

static int measure(Work *work, Arena *arena, const SeriesAnalysis *previous, Error *error)
{
    if (prepare(work, previous, error))
        return -1;
    parallel_for(work->analysis->rows.count, work->resampling->threads, measure_row, work);
    if (cancel_check(work->resampling->cancel, error))
        return -1;
    LIST_EACH (row, &work->analysis->rows) {
        if (row->is_exact &&
            (row->baseline.summary.deviation > 0 || row->treatment.summary.deviation > 0)) {
            row->is_exact = false;
            strings_add(arena, &row->notes, "marked as exact, but its values vary");
        }
    }
    /* The models of noise, best first. Each takes the rows that it can, and that have no basis. */
    series_test_pairs(work->analysis);
    if (work->settings->basis == BASIS_AUTO &&
        series_test_units(work->analysis, arena, work->settings, work->resampling->cancel, error))
        return -1;
    if (series_test_samples(work->rows, work->analysis->rows.count, arena, work->resampling, error))
        return -1;
    return add_q_values(work, error);
}

int series_measure(SeriesAnalysis *analysis, Arena *arena, const Settings *settings,
                   const Resampling *resampling, const SeriesAnalysis *previous, Error *error)
{
    Work work = {.analysis = analysis, .settings = settings, .resampling = resampling};
    int status = measure(&work, arena, previous, error);
    arena_free(&work.arena);
    return status;
}

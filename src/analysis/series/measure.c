#include "analysis/series/steps.h"
#include "base/os/threads.h"
#include "stats/false_discovery.h"
#include "stats/sort.h"
#include "stats/trend.h"
#include "stats/welch.h"

#include <math.h>
#include <stdlib.h>

/* A drift smaller than this share of the mean is not worth a note. */
#define SMALLEST_DRIFT 0.01

typedef struct SideWork {
    double *sorted; /* tests take these, so that the order of files cannot move a p-value */
    Trend trend;
} SideWork;

typedef struct RowWork {
    const SeriesResult *earlier; /* the same row in the previous analysis, or NULL */
    SideWork baseline;
    SideWork treatment;
} RowWork;

typedef struct Work {
    Arena arena;
    SeriesAnalysis *analysis;
    const Resampling *resampling;
    RowWork *rows;
    atomic_bool lacks_memory;
} Work;

static void summarise(SeriesSide *side, SideWork *side_work, const SeriesSide *earlier, Work *work)
{
    size_t count = side->values.count;
    side_work->trend = (Trend){NAN, NAN};
    if (count == 0)
        return;
    if (earlier) {
        side->summary = earlier->summary;
    } else {
        double *spare = malloc(count * sizeof *spare);
        if (!spare) {
            work->lacks_memory = true;
            return;
        }
        sort_doubles(side_work->sorted, spare, side->values.items, count);
        free(spare);
        side->summary = summary_of_sorted(side_work->sorted, count);
    }
    side_work->trend = trend_of(side->values.items, &side->summary);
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
    SeriesResult *row = &work->analysis->rows.items[index];
    RowWork *row_work = &work->rows[index];
    const SeriesResult *earlier = row_work->earlier;
    summarise(&row->baseline, &row_work->baseline, earlier ? &earlier->baseline : NULL, work);
    summarise(&row->treatment, &row_work->treatment, earlier ? &earlier->treatment : NULL, work);

    row->delta = row->change = row->change_low = row->change_high = row->p_value = NAN;
    if (series_is_comparable(row))
        row->obstacle = find_obstacle(row);
    if (!series_is_comparable(row))
        return;
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    row->delta = b->mean - a->mean;
    if (a->mean != 0)
        row->change = row->delta / fabs(a->mean);
    welch_change_interval(&row->change_low, &row->change_high, a, b);
}

static int prepare(Work *work, const SeriesAnalysis *previous, Error *error)
{
    Map earlier_rows = {0};
    for (size_t i = 0; previous && i < previous->rows.count; i++)
        map_put(&work->arena, &earlier_rows, previous->rows.items[i].id, i);

    work->rows = ARENA_NEW(&work->arena, RowWork, work->analysis->rows.count + 1);
    if (!work->rows)
        return error_no_memory(error);
    for (size_t i = 0; i < work->analysis->rows.count; i++) {
        const SeriesResult *row = &work->analysis->rows.items[i];
        size_t earlier = previous ? map_get(&earlier_rows, row->id) : MAP_MISSING;
        if (earlier != MAP_MISSING) {
            work->rows[i].earlier = &previous->rows.items[earlier];
            continue;
        }
        work->rows[i].baseline.sorted =
            ARENA_NEW(&work->arena, double, row->baseline.values.count + 1);
        work->rows[i].treatment.sorted =
            ARENA_NEW(&work->arena, double, row->treatment.values.count + 1);
    }
    return arena_check(&work->arena, error);
}

static void note_side(SeriesResult *row, Arena *arena, const SeriesSide *side, Trend trend,
                      const char *name)
{
    double drift = trend.drift / fabs(side->summary.mean);
    if (side->summary.count == 1 && !row->is_exact)
        strings_add(arena, &row->notes, "the %s has only one sample", name);
    else if (isfinite(drift) && fabs(drift) >= SMALLEST_DRIFT)
        strings_add(arena, &row->notes,
                    "the %s drifts by %s from its first sample to its last, so p may mislead", name,
                    number_change(drift).text);
    else if (!isnan(trend.autocorrelation))
        strings_add(arena, &row->notes,
                    "the %s is autocorrelated (%.2f between neighbours), so p may be too small",
                    name, trend.autocorrelation);
}

/* Runs any test but the permutation test, and says whether the row needs that. */
static bool choose_test(SeriesResult *row, Arena *arena)
{
    const Summary *a = &row->baseline.summary;
    const Summary *b = &row->treatment.summary;
    if (row->is_exact && (a->deviation > 0 || b->deviation > 0)) {
        row->is_exact = false;
        strings_add(arena, &row->notes, "marked as exact, but its values vary");
    }
    if (row->is_exact || !series_is_comparable(row))
        return false;
    row->is_untested = isnan(a->deviation) || isnan(b->deviation);
    if (series_has_samples(row))
        return true;
    row->p_value = welch_p_value(a, b);
    row->test = isnan(row->p_value) ? NULL : "welch";
    strings_add(arena, &row->notes, "only a summary was saved, so %s",
                row->test ? "p is from Welch's t-test" : "there is no test");
    return false;
}

static int run_tests(Work *work, Arena *arena, Error *error)
{
    size_t count = work->analysis->rows.count;
    PermutationTest *tests = ARENA_NEW(&work->arena, PermutationTest, count + 1);
    if (!tests)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++) {
        SeriesResult *row = &work->analysis->rows.items[i];
        const RowWork *row_work = &work->rows[i];
        bool needs_permutation = choose_test(row, arena);
        if (needs_permutation && row_work->earlier) {
            row->p_value = row_work->earlier->p_value;
            row->test = row_work->earlier->test;
        } else if (needs_permutation) {
            tests[i] = (PermutationTest){.a = row_work->baseline.sorted,
                                         .a_count = row->baseline.values.count,
                                         .b = row_work->treatment.sorted,
                                         .b_count = row->treatment.values.count};
        }
        note_side(row, arena, &row->baseline, row_work->baseline.trend, "baseline");
        note_side(row, arena, &row->treatment, row_work->treatment.trend, "treatment");
    }

    if (permutation_test_all(tests, count, work->resampling, error))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!tests[i].a)
            continue;
        work->analysis->rows.items[i].p_value = tests[i].p_value;
        work->analysis->rows.items[i].test = tests[i].is_exact ? "exact" : "sampled";
    }
    return 0;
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
        values[i] = rows[i].ignored_because ? NAN : rows[i].p_value;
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
    if (work->lacks_memory)
        return error_no_memory(error);
    if (cancel_check(work->resampling->cancel, error) || run_tests(work, arena, error))
        return -1;
    return add_q_values(work, error);
}

int series_measure(SeriesAnalysis *analysis, Arena *arena, const Resampling *resampling,
                   const SeriesAnalysis *previous, Error *error)
{
    Work work = {.analysis = analysis, .resampling = resampling};
    int status = measure(&work, arena, previous, error);
    arena_free(&work.arena);
    return status;
}

#include "stats/scatter.h"

#include <assert.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* A step leaves a gap of this many usual moves between up to so many values on either side. */
#define STEP_MOVES 4
#define STEP_WINDOW 5

Scatter scatter_of(const double *values, size_t count)
{
    if (count < 2)
        return (Scatter){0};
    return (Scatter){gsl_stats_tss(values, 1, count), (double)(count - 1)};
}

/* The lower median of the distances between neighbours, so that one step in three values shows. */
static double usual_move(const Doubles *values, Arena *scratch)
{
    Doubles moves = {0};
    for (size_t i = 1; i < values->count; i++)
        LIST_PUSH(scratch, &moves, fabs(values->items[i] - values->items[i - 1]));
    if (moves.count == 0)
        return 0;
    gsl_sort(moves.items, 1, moves.count);
    return moves.items[(moves.count - 1) / 2];
}

/* The room between the values just before `at`, back to `first`, and those from it on. */
static double gap_at(const Doubles *values, size_t first, size_t at)
{
    size_t before = at - first < STEP_WINDOW ? at - first : STEP_WINDOW;
    size_t after = values->count - at < STEP_WINDOW ? values->count - at : STEP_WINDOW;
    const double *left = values->items + at - before;
    const double *right = values->items + at;
    return fmax(gsl_stats_min(right, 1, after) - gsl_stats_max(left, 1, before),
                gsl_stats_min(left, 1, before) - gsl_stats_max(right, 1, after));
}

Scatter scatter_between_steps(const double *values, size_t count, double next, Arena *scratch)
{
    if (count == 0)
        return (Scatter){0};
    Doubles all = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(scratch, &all, values[i]);
    if (!isnan(next))
        LIST_PUSH(scratch, &all, next);
    if (scratch->failed)
        return (Scatter){0};
    double least_gap = STEP_MOVES * usual_move(&all, scratch);
    Scatter scatter = {0};
    size_t first = 0;
    for (size_t at = 1; count > 2 && at < count && at + 1 < all.count; at++) {
        if (gap_at(&all, first, at) > least_gap) {
            scatter = scatter_pool(scatter, scatter_of(values + first, at - first));
            first = at;
        }
    }
    return scatter_pool(scatter, scatter_of(values + first, count - first));
}

Scatter scatter_pool(Scatter a, Scatter b)
{
    return (Scatter){a.squares + b.squares, a.degrees + b.degrees};
}

double scatter_variance(Scatter scatter)
{
    return scatter.degrees > 0 ? scatter.squares / scatter.degrees : NAN;
}

double doubles_median(Doubles *values)
{
    assert(values->count > 0);
    gsl_sort(values->items, 1, values->count);
    return gsl_stats_median_from_sorted_data(values->items, 1, values->count);
}

double doubles_spread(Doubles *values, Arena *scratch)
{
    assert(values->count > 0);
    double *work = ARENA_NEW(scratch, double, 3 * values->count);
    int *indexes = ARENA_NEW(scratch, int, 5 * values->count);
    if (!work || !indexes)
        return NAN;
    gsl_sort(values->items, 1, values->count);
    return gsl_stats_Qn_from_sorted_data(values->items, 1, values->count, work, indexes);
}

#include "stats/scatter.h"

#include <assert.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

Scatter scatter_of(const double *values, size_t count)
{
    if (count < 2)
        return (Scatter){0};
    return (Scatter){gsl_stats_tss(values, 1, count), (double)(count - 1)};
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

#include "stats/summary.h"

#include "stats/sort.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

static double quantile(const double *sorted, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    double value = gsl_stats_quantile_from_sorted_data(sorted, 1, count, fraction);
    return fmin(fmax(value, sorted[0]), sorted[count - 1]);
}

Summary summary_of_sorted(const double *sorted, size_t count)
{
    Summary summary = {
        .count = count,
        .mean = NAN,
        .deviation = NAN,
        .min = quantile(sorted, count, 0),
        .p25 = quantile(sorted, count, 0.25),
        .median = quantile(sorted, count, 0.5),
        .p75 = quantile(sorted, count, 0.75),
        .p90 = quantile(sorted, count, 0.9),
        .p99 = quantile(sorted, count, 0.99),
        .max = quantile(sorted, count, 1),
    };
    if (count == 0)
        return summary;

    /* Around the median, one pass loses no digits, and equal values give exactly no spread. */
    long double sum = 0;
    long double squares = 0;
    for (size_t i = 0; i < count; i++) {
        long double offset = (long double)sorted[i] - summary.median;
        sum += offset;
        squares += offset * offset;
    }
    summary.mean = (double)(summary.median + sum / count);
    if (count > 1)
        summary.deviation = (double)sqrtl((squares - sum * sum / count) / (count - 1));
    return summary;
}

int summary_of(Summary *summary, const double *values, size_t count, Error *error)
{
    double *sorted = calloc(2 * count + 1, sizeof *sorted);
    if (!sorted)
        return error_no_memory(error);
    sort_doubles(sorted, sorted + count, values, count);
    *summary = summary_of_sorted(sorted, count);
    free(sorted);
    return 0;
}

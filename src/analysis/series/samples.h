/* The model of noise that takes each sample as independent: a permutation test, or Welch's test
 * where only a summary was saved. */
#pragma once

#include "analysis/series/result.h"
#include "stats/permutation.h"
#include "stats/trend.h"

/* A row while it is measured. */
typedef struct OpenSeries {
    SeriesResult *row;
    const SeriesResult *earlier; /* the same row in the previous analysis, or NULL */
    /* The baseline's and the treatment's. Sorting keeps the order of files out of a p-value. */
    double *sorted[2];
    Trend trends[2];
} OpenSeries;

/* Fills in the estimate of each comparable row that has none, and notes what casts doubt on it. */
int series_test_samples(const OpenSeries *rows, size_t count, Arena *arena,
                        const Resampling *resampling, Error *error);

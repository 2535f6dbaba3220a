/*
 * Two-sided permutation tests of mean(b) - mean(a), with SciPy's p-values. A p-value depends on its
 * own values, the resample count and the seed alone. Values must be finite.
 */
#pragma once

#include "stats/resampling.h"

/* Many tests at once are far cheaper than each alone. */
int permutation_test_all(PermutationTest *tests, size_t count, const Resampling *resampling,
                         Error *error);

/* The lowest p-value that samples of these sizes can give. */
double permutation_lowest_p(size_t a_count, size_t b_count, size_t resamples);

/* Flips the signs of paired differences. NAN when there are none. */
int permutation_test_paired(double *p_value, const double *differences, size_t count,
                            const Resampling *resampling, Error *error);

/* The statistic of up to `*count` resamples, for plotting; `*count` becomes how many were made. */
int permutation_distribution(double *statistics, size_t *count, const PermutationTest *test,
                             const Resampling *resampling, Error *error);

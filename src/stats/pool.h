/*
 * A test's values as whole numbers. Their sums are exact in any order, so every processor and
 * thread count gives the same p-value.
 *
 * A resample chooses a subset, and the statistic only grows or only shrinks with the subset's sum.
 * So a two-sided test need only compare sums.
 */
#pragma once

#include "stats/resampling.h"

/* In place of a subset's size: any subset, as when signs are flipped. */
#define ANY_SIZE SIZE_MAX

/* How many resamples were at most, and at least, the observed one. */
typedef struct Tails {
    uint64_t lower;
    uint64_t upper;
} Tails;

typedef struct Pool {
    int64_t *values; /* the observed subset comes first */
    size_t count;
    size_t chosen; /* the size of a subset: that of the smaller side, or ANY_SIZE */
    bool chooses_b;
    double step;     /* what 1 stands for */
    int64_t tie_low; /* sums in this range equal the observed one, up to rounding */
    int64_t tie_high;
    Tails tails;
} Pool;

/* `storage` has room for all the values. Neither side is empty. */
Pool pool_of_sides(int64_t *storage, const PermutationTest *test);
Pool pool_of_differences(int64_t *storage, const double *differences, size_t count);

/* Fills in the tails from every subset there is. */
void pool_count_all(Pool *pool);

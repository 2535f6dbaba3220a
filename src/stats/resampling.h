/* What a permutation test is given, and how it is to be resampled. */
#pragma once

#include "base/os/cancel.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Resampling {
    size_t resamples;
    uint64_t seed;
    size_t threads;       /* 0 is every core */
    const Cancel *cancel; /* may be NULL */
    bool portable;        /* leaves AVX2 unused; the p-values are the same */
} Resampling;

typedef struct PermutationTest {
    const double *a;
    size_t a_count;
    const double *b;
    size_t b_count;
    double p_value; /* the result; NAN when a side is empty */
    bool is_exact;  /* the result: every split was counted */
} PermutationTest;

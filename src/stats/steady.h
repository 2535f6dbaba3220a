/* The noise in a row of earlier results, among which there may be real steps and stray runs. */
#pragma once

#include "stats/scatter.h"

#define STEADY_MOST_VALUES 30

typedef struct Steady {
    Scatter scatter; /* about the mean of each stretch between steps, without the strays */
    size_t steps;
    size_t strays;
    bool is_latest[STEADY_MOST_VALUES]; /* the value is of the last stretch, and no stray */
} Steady;

/*
 * The values are in order of time. A step or a stray must stand out from the noise that is left
 * without it, which `known` adds to and which is taken to be at least `least_variance`.
 */
Steady steady_fit(const double *values, size_t count, Scatter known, double least_variance);

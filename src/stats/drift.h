/* How far a host's speed wanders inside a run, from the costs of the run's consecutive parts. */
#pragma once

#include <stddef.h>

#define TRIAL_SLICES 16
/* A block is four consecutive slices. */
#define TRIAL_BLOCKS 4

typedef struct TrialCost {
    double total;
    double level;                /* the total as its least disturbed parts have it; or NAN */
    double slices[TRIAL_SLICES]; /* consecutive parts of the total; NAN when unknown */
} TrialCost;

/*
 * The variance of the logarithm of one part's cost, less what its trial and its place explain.
 * Trials are cut into `parts`, which is TRIAL_BLOCKS or TRIAL_SLICES. Parts that some trial has
 * nothing in are passed over, and the result is NAN unless TRIAL_BLOCKS of them are left.
 */
double drift_variance(const TrialCost *trials, size_t count, size_t parts);

/* A t-test on the mean logarithm of two arms' trials, which allows for a host that drifts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TRIAL_BLOCKS 4

typedef struct TrialCost {
    double total;
    double blocks[TRIAL_BLOCKS]; /* consecutive parts of the total; NAN when unknown */
} TrialCost;

typedef struct TrialTest {
    size_t a_count;
    size_t b_count;
    bool used_trials;  /* the spread between an arm's trials */
    bool used_blocks;  /* the drift inside them */
    double difference; /* of the mean logarithms, b - a */
    double variance;   /* of one trial's logarithm */
} TrialTest;

/* False when there is nothing to estimate the variance from, or a total is not above zero. */
bool trial_test_fit(TrialTest *test, const TrialCost *a, size_t a_count, const TrialCost *b,
                    size_t b_count);
/* Two-sided, against the hypothesis that the difference is `expected`. */
double trial_test_p_value(const TrialTest *test, double expected);
/* How far the difference must be from what is expected to be significant at `level`. */
double trial_test_margin(const TrialTest *test, double level);
/* The trials an arm that would prove this difference 4 times in 5; NAN when out of all reach. */
double trial_test_trials_needed(const TrialTest *test, double expected, double level);

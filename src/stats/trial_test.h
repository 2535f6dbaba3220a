/* A t-test on the means of two arms' trials, which may learn their variance from elsewhere too. */
#pragma once

#include "stats/scatter.h"

typedef struct TrialTest {
    size_t a_count;
    size_t b_count;
    double borrowed_degrees; /* those that do not come from the trials' own spread */
    double difference;       /* of the means, b - a */
    double variance;         /* of one trial */
} TrialTest;

/* False when there is nothing to estimate the variance from, or a value is not finite. */
bool trial_test_fit(TrialTest *test, const double *a, size_t a_count, const double *b,
                    size_t b_count, Scatter borrowed);
double trial_test_degrees(const TrialTest *test);
/* Two-sided, against the hypothesis that the difference is `expected`. */
double trial_test_p_value(const TrialTest *test, double expected);
/* How far the difference must be from what is expected to be significant at `level`. */
double trial_test_margin(const TrialTest *test, double level);
/* The trials an arm that would prove this difference 4 times in 5; NAN when out of all reach. */
double trial_test_trials_needed(const TrialTest *test, double expected, double level);

#include "stats/trial_test.h"

#include "stats/student.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Below this, a variance and a difference are both rounding error. */
#define LEAST_VARIANCE 1e-18

double trial_test_degrees(const TrialTest *test)
{
    return (double)(test->a_count + test->b_count - 2) + test->borrowed_degrees;
}

static double standard_error(const TrialTest *test)
{
    return sqrt(test->variance * (1 / (double)test->a_count + 1 / (double)test->b_count));
}

bool trial_test_fit(TrialTest *test, const double *a, size_t a_count, const double *b,
                    size_t b_count, Scatter borrowed)
{
    if (a_count == 0 || b_count == 0)
        return false;
    Scatter own = scatter_pool(scatter_of(a, a_count), scatter_of(b, b_count));
    Scatter all = scatter_pool(own, borrowed);
    *test = (TrialTest){
        .a_count = a_count,
        .b_count = b_count,
        .borrowed_degrees = borrowed.degrees,
        .difference = gsl_stats_mean(b, 1, b_count) - gsl_stats_mean(a, 1, a_count),
        .variance = fmax(all.squares / all.degrees, LEAST_VARIANCE),
    };
    return isfinite(test->difference) && all.degrees > 0;
}

double trial_test_p_value(const TrialTest *test, double expected)
{
    return student_p_value(test->difference - expected, standard_error(test),
                           trial_test_degrees(test));
}

double trial_test_margin(const TrialTest *test, double level)
{
    return student_critical(level, trial_test_degrees(test)) * standard_error(test);
}

double trial_test_trials_needed(const TrialTest *test, double expected, double level)
{
    size_t fewest = test->a_count < test->b_count ? test->a_count : test->b_count;
    size_t needed = student_units_needed(test->difference - expected, sqrt(test->variance), fewest,
                                         test->borrowed_degrees, level);
    return needed > 0 ? (double)needed : NAN;
}

#include "stats/trial_test.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Below this, a variance and a difference are both rounding error. */
#define LEAST_VARIANCE 1e-18
/* GSL's inverse of the t distribution may fail to converge further out. */
#define LEAST_LEVEL 1e-12
#define POWER 0.8
#define MOST_TRIALS 10000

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

static double t_statistic(const TrialTest *test, double expected)
{
    return fabs(test->difference - expected) / standard_error(test);
}

double trial_test_p_value(const TrialTest *test, double expected)
{
    return fmin(1, 2 * gsl_cdf_tdist_Q(t_statistic(test, expected), trial_test_degrees(test)));
}

double trial_test_margin(const TrialTest *test, double level)
{
    double tail = fmin(fmax(level, LEAST_LEVEL), 1) / 2;
    return gsl_cdf_tdist_Qinv(tail, trial_test_degrees(test)) * standard_error(test);
}

double trial_test_trials_needed(const TrialTest *test, double expected, double level)
{
    TrialTest larger = *test;
    size_t fewest = test->a_count < test->b_count ? test->a_count : test->b_count;
    for (size_t count = fewest + 1; count <= MOST_TRIALS; count += 1 + count / 50) {
        larger.a_count = larger.b_count = count;
        double degrees = trial_test_degrees(&larger);
        double unlucky = t_statistic(&larger, expected) - gsl_cdf_tdist_Pinv(POWER, degrees);
        if (2 * gsl_cdf_tdist_Q(unlucky, degrees) < level)
            return (double)count;
    }
    return NAN;
}

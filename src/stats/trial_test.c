#include "stats/trial_test.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Drift counts as one pair of trials' worth, however many there are: blocks share their host. */
#define DRIFT_DEGREES (TRIAL_BLOCKS - 1)
/* Below this, a variance and a difference are both rounding error. */
#define LEAST_VARIANCE 1e-18
/* GSL's inverse of the t distribution may fail to converge further out. */
#define LEAST_LEVEL 1e-12
#define POWER 0.8
#define MOST_TRIALS 10000

typedef struct Trials {
    const TrialCost *a;
    size_t a_count;
    const TrialCost *b;
    size_t count;
} Trials;

static const TrialCost *trial_at(const Trials *trials, size_t index)
{
    return index < trials->a_count ? &trials->a[index] : &trials->b[index - trials->a_count];
}

static double mean_log(const TrialCost *trials, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += log(trials[i].total);
    return sum / (double)count;
}

static double squares_about_mean(const TrialCost *trials, size_t count)
{
    double mean = mean_log(trials, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double residual = log(trials[i].total) - mean;
        sum += residual * residual;
    }
    return sum;
}

static double centred_block(const TrialCost *trial, size_t block)
{
    double sum = 0;
    for (size_t k = 0; k < TRIAL_BLOCKS; k++)
        sum += log(trial->blocks[k]);
    return log(trial->blocks[block]) - sum / TRIAL_BLOCKS;
}

/* NAN when a block is unknown or not above zero. */
static double drift_variance(const Trials *trials)
{
    double squares = 0;
    for (size_t block = 0; block < TRIAL_BLOCKS; block++) {
        double sum = 0;
        for (size_t i = 0; i < trials->count; i++)
            sum += centred_block(trial_at(trials, i), block);
        for (size_t i = 0; i < trials->count; i++) {
            double residual =
                centred_block(trial_at(trials, i), block) - sum / (double)trials->count;
            squares += residual * residual;
        }
    }
    return squares / (double)((TRIAL_BLOCKS - 1) * (trials->count - 1)) / TRIAL_BLOCKS;
}

static double degrees_of_freedom(const TrialTest *test)
{
    return (double)(test->a_count + test->b_count - 2) + (test->used_blocks ? DRIFT_DEGREES : 0);
}

static double standard_error(const TrialTest *test)
{
    return sqrt(test->variance * (1 / (double)test->a_count + 1 / (double)test->b_count));
}

bool trial_test_fit(TrialTest *test, const TrialCost *a, size_t a_count, const TrialCost *b,
                    size_t b_count)
{
    if (a_count == 0 || b_count == 0)
        return false;
    double drift = drift_variance(&(Trials){a, a_count, b, a_count + b_count});
    *test = (TrialTest){
        .a_count = a_count,
        .b_count = b_count,
        .used_trials = a_count + b_count > 2,
        .used_blocks = isfinite(drift),
        .difference = mean_log(b, b_count) - mean_log(a, a_count),
    };
    if (!isfinite(test->difference) || !(test->used_trials || test->used_blocks))
        return false;

    double squares = squares_about_mean(a, a_count) + squares_about_mean(b, b_count);
    if (test->used_blocks)
        squares += DRIFT_DEGREES * drift;
    test->variance = fmax(squares / degrees_of_freedom(test), LEAST_VARIANCE);
    return true;
}

static double t_statistic(const TrialTest *test, double expected)
{
    return fabs(test->difference - expected) / standard_error(test);
}

double trial_test_p_value(const TrialTest *test, double expected)
{
    return fmin(1, 2 * gsl_cdf_tdist_Q(t_statistic(test, expected), degrees_of_freedom(test)));
}

double trial_test_margin(const TrialTest *test, double level)
{
    double tail = fmin(fmax(level, LEAST_LEVEL), 1) / 2;
    return gsl_cdf_tdist_Qinv(tail, degrees_of_freedom(test)) * standard_error(test);
}

double trial_test_trials_needed(const TrialTest *test, double expected, double level)
{
    TrialTest larger = *test;
    size_t fewest = test->a_count < test->b_count ? test->a_count : test->b_count;
    for (size_t count = fewest + 1; count <= MOST_TRIALS; count += 1 + count / 50) {
        larger.a_count = larger.b_count = count;
        double degrees = degrees_of_freedom(&larger);
        double unlucky = t_statistic(&larger, expected) - gsl_cdf_tdist_Pinv(POWER, degrees);
        if (2 * gsl_cdf_tdist_Q(unlucky, degrees) < level)
            return (double)count;
    }
    return NAN;
}

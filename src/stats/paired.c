/*
 * With a fixed count this is Student's t-test. The sequential test is its mixture likelihood ratio
 * (Lai, 1976), with a normal prior on the mean in units of the deviation. Without a change, that
 * ratio is a martingale, so by Ville's inequality it ever reaches 1/p with probability p at most.
 */
#include "stats/paired.h"

#include "stats/student.h"

#include <assert.h>
#include <math.h>

/* What the prior weighs, in pairs. Less finds large changes sooner, and small ones later. */
#define PRIOR_WEIGHT 0.5

static double squared_deviations(const Differences *differences)
{
    assert(differences->count >= 2 && differences->deviation > 0);
    return differences->deviation * differences->deviation * (differences->count - 1);
}

double paired_p_value(const Differences *differences)
{
    double count = differences->count;
    double signal = count * differences->mean * differences->mean / squared_deviations(differences);
    if (!differences->is_sequential)
        return student_p_value(differences->mean, differences->deviation / sqrt(count), count - 1);
    double prior_share = PRIOR_WEIGHT / (count + PRIOR_WEIGHT);
    double evidence = log(prior_share) + count * (log1p(signal) - log1p(prior_share * signal));
    return fmin(1, exp(-evidence / 2));
}

double paired_margin(const Differences *differences, double level)
{
    double count = differences->count;
    if (!differences->is_sequential)
        return student_critical(level, count - 1) * differences->deviation / sqrt(count);
    double prior_share = PRIOR_WEIGHT / (count + PRIOR_WEIGHT);
    double bound = pow(level * level * prior_share, 1 / count);
    if (bound <= prior_share)
        return INFINITY;
    double signal = (1 - bound) / (bound - prior_share);
    return sqrt(signal * squared_deviations(differences) / count);
}

#include "stats/welch.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Past these, nothing that is shown changes, and GSL's iterations are less sure to converge. */
#define MOST_DEGREES 1e6
#define LARGEST_T 1e100

static double standard_error(const Summary *summary)
{
    return summary->count > 1 ? summary->deviation / sqrt((double)summary->count) : NAN;
}

/* Welch and Satterthwaite's degrees of freedom. At least one error is above zero. */
static double degrees_of_freedom(double a_error, size_t a_count, double b_error, size_t b_count)
{
    double a_share = pow(a_error / hypot(a_error, b_error), 2);
    double b_share = 1 - a_share;
    double inverse =
        a_share * a_share / (double)(a_count - 1) + b_share * b_share / (double)(b_count - 1);
    return fmin(fmax(1 / inverse, 1), MOST_DEGREES);
}

double welch_p_value(const Summary *a, const Summary *b)
{
    double a_error = standard_error(a);
    double b_error = standard_error(b);
    double distance = fabs(b->mean - a->mean);
    if (!isfinite(a_error + b_error + distance))
        return NAN;
    if (a_error == 0 && b_error == 0)
        return distance == 0;
    double t = fmin(distance / hypot(a_error, b_error), LARGEST_T);
    return 2 * gsl_cdf_tdist_Q(t, degrees_of_freedom(a_error, a->count, b_error, b->count));
}

void welch_change_interval(double *low, double *high, const Summary *a, const Summary *b)
{
    *low = *high = NAN;
    double ratio = b->mean / a->mean;
    double a_error = standard_error(a) / fabs(a->mean);
    double b_error = standard_error(b) / fabs(a->mean);
    double scaled_a_error = fabs(ratio) * a_error;
    if (!isfinite(scaled_a_error + b_error))
        return;
    if (scaled_a_error == 0 && b_error == 0) {
        *low = *high = (b->mean - a->mean) / fabs(a->mean);
        return;
    }

    double degrees = degrees_of_freedom(scaled_a_error, a->count, b_error, b->count);
    double t = gsl_cdf_tdist_Pinv(0.975, degrees);
    double certainty = 1 - pow(t * a_error, 2);
    if (certainty <= 0)
        return;
    double centre = copysign(1, a->mean) * (ratio / certainty - 1);
    double reach = t * hypot(scaled_a_error, sqrt(certainty) * b_error) / certainty;
    if (isfinite(centre + reach)) {
        *low = centre - reach;
        *high = centre + reach;
    }
}

#include "stats/student.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* Past these, nothing that is shown changes, and GSL's iterations are less sure to converge. */
#define MOST_DEGREES 1e6
#define LARGEST_T 1e100
#define SMALLEST_P 1e-12

#define POWER 0.8
#define MOST_UNITS 10000

static double usable(double degrees)
{
    return fmin(fmax(degrees, 1), MOST_DEGREES);
}

double student_p_value(double difference, double error, double degrees)
{
    if (error == 0)
        return difference == 0;
    return 2 * gsl_cdf_tdist_Q(fmin(fabs(difference) / error, LARGEST_T), usable(degrees));
}

double student_critical(double p_value, double degrees)
{
    return gsl_cdf_tdist_Qinv(fmin(fmax(p_value, SMALLEST_P), 1) / 2, usable(degrees));
}

double student_detectable(double p_value, double degrees)
{
    return student_critical(p_value, degrees) + gsl_cdf_tdist_Pinv(POWER, usable(degrees));
}

size_t student_units_needed(double difference, double deviation, size_t have, double other_degrees,
                            double p_value)
{
    for (size_t count = have + 1; count <= MOST_UNITS; count += 1 + count / 20) {
        double errors = student_detectable(p_value, 2 * (double)count - 2 + other_degrees);
        if (errors * deviation * sqrt(2 / (double)count) <= fabs(difference))
            return count;
    }
    return 0;
}

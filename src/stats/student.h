/* Student's t, for a difference whose standard error has the given degrees of freedom. */
#pragma once

#include <stddef.h>

/* Two-sided. An error of zero gives 0, or 1 when there is no difference either. */
double student_p_value(double difference, double error, double degrees);
/* How many standard errors a difference needs for this two-sided p-value. */
double student_critical(double p_value, double degrees);
/* How many a real difference needs to reach it four times in five. */
double student_detectable(double p_value, double degrees);
/*
 * How many units an arm that takes, where one unit has this deviation and `other_degrees` come from
 * elsewhere. It is more than `have`, or 0 when no likely number would do.
 */
size_t student_units_needed(double difference, double deviation, size_t have, double other_degrees,
                            double p_value);

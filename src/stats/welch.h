/* What two means and their errors say, without assuming equal variances. */
#pragma once

#include "stats/summary.h"

/* Two-sided. NAN unless both deviations are known. */
double welch_p_value(const Summary *a, const Summary *b);

/*
 * Fieller's 95% interval for (mean(b) - mean(a)) / |mean(a)|. Both ends are NAN when a deviation is
 * unknown, or when mean(a) could be zero.
 */
void welch_change_interval(double *low, double *high, const Summary *a, const Summary *b);

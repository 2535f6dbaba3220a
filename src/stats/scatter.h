/* How far values lie from their own level, in forms that can be pooled or that resist outliers. */
#pragma once

#include "base/memory/list.h"

/* A sum of squared deviations, with its degrees of freedom. Zeroed, it knows nothing. */
typedef struct Scatter {
    double squares;
    double degrees;
} Scatter;

Scatter scatter_of(const double *values, size_t count);
Scatter scatter_pool(Scatter a, Scatter b);
/* NAN without a degree of freedom. */
double scatter_variance(Scatter scatter);

/* These two sort the list, which must not be empty. */
double doubles_median(Doubles *values);
/* Rousseeuw and Croux's Qn: a standard deviation that half of the values cannot blow up. */
double doubles_spread(Doubles *values, Arena *scratch);

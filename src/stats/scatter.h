/* How far values lie from their own level, in forms that can be pooled or that resist outliers. */
#pragma once

#include "base/memory/list.h"

/* A sum of squared deviations, with its degrees of freedom. Zeroed, it knows nothing. */
typedef struct Scatter {
    double squares;
    double degrees;
} Scatter;

Scatter scatter_of(const double *values, size_t count);
/*
 * The same for values in order of time, each about the level of its own stretch: a step that lasts
 * is a change, but a spike is noise. `next` is the value that came after them, or NAN. It can show
 * that the last of them began a new level.
 */
Scatter scatter_between_steps(const double *values, size_t count, double next, Arena *scratch);
Scatter scatter_pool(Scatter a, Scatter b);
/* NAN without a degree of freedom. */
double scatter_variance(Scatter scatter);

/* These two sort the list, which must not be empty. */
double doubles_median(Doubles *values);
/* Rousseeuw and Croux's Qn: a standard deviation that half of the values cannot blow up. */
double doubles_spread(Doubles *values, Arena *scratch);

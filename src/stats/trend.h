/* Signs that samples, in the order measured, are not independent. */
#pragma once

#include "stats/summary.h"

/* Each is NAN unless it is both strong and unlikely to be chance. */
typedef struct Trend {
    double drift;           /* the fitted line's rise from the first sample to the last */
    double autocorrelation; /* between neighbours */
} Trend;

Trend trend_of(const double *values, const Summary *summary);

#pragma once

#include "base/error.h"

#include <stddef.h>

/* What cannot be known, such as the deviation of one value, is NAN. */
typedef struct Summary {
    size_t count;
    double mean;
    double deviation;
    double min;
    double p25;
    double median;
    double p75;
    double p90;
    double p99;
    double max;
} Summary;

int summary_of(Summary *summary, const double *values, size_t count, Error *error);

/* Tests of the mean of paired differences: after a fixed number of pairs, or after every pair. */
#pragma once

#include <stdbool.h>

typedef struct Differences {
    double count; /* at least 2 */
    double mean;
    double deviation; /* above 0 */
    /* The count may depend on the data, as when measuring ends at the first clear result. */
    bool is_sequential;
} Differences;

/*
 * Two-sided, against a mean of zero. A sequential p-value ever falls below a level with at most
 * that probability, however often it is looked at.
 */
double paired_p_value(const Differences *differences);
/* Half the width of the interval that matches the p-value at `level`; may be infinite. */
double paired_margin(const Differences *differences, double level);

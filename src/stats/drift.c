#include "stats/drift.h"

#include "stats/scatter.h"

#include <assert.h>
#include <math.h>

static double log_of_part(const TrialCost *trial, size_t part, size_t parts)
{
    size_t width = TRIAL_SLICES / parts;
    double sum = 0;
    for (size_t slice = part * width; slice < (part + 1) * width; slice++)
        sum += trial->slices[slice];
    return log(sum);
}

double drift_variance(const TrialCost *trials, size_t count, size_t parts)
{
    assert(count >= 2 && (parts == TRIAL_BLOCKS || parts == TRIAL_SLICES));
    double usual[TRIAL_SLICES] = {0};
    double used = 0;
    for (size_t part = 0; part < parts; part++) {
        for (size_t i = 0; i < count; i++)
            usual[part] += log_of_part(&trials[i], part, parts) / (double)count;
        used += isfinite(usual[part]);
    }
    if (used < TRIAL_BLOCKS)
        return NAN;

    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double residuals[TRIAL_SLICES];
        size_t known = 0;
        for (size_t part = 0; part < parts; part++)
            if (isfinite(usual[part]))
                residuals[known++] = log_of_part(&trials[i], part, parts) - usual[part];
        squares += scatter_of(residuals, known).squares;
    }
    return squares / ((used - 1) * (double)(count - 1));
}

#include "analysis/estimate.h"

#include <assert.h>
#include <math.h>

Estimate estimate_untested(double change)
{
    return (Estimate){.change = change, .low = NAN, .high = NAN, .p_value = NAN, .detectable = NAN};
}

Shift estimate_classify(const Estimate *estimate, const Criteria *criteria)
{
    if (!change_exceeds(estimate->change, criteria->noise))
        return SHIFT_NONE;
    bool is_proven = !estimate->basis || estimate->p_value < criteria->significance;
    if (change_is_loss(estimate->change, criteria->noise, criteria->better))
        return is_proven ? SHIFT_LOSS : SHIFT_UNPROVEN_LOSS;
    return is_proven ? SHIFT_GAIN : SHIFT_UNPROVEN_GAIN;
}

Verdict shift_verdict(Shift shift, Direction better)
{
    assert(shift < SHIFT_COUNT);
    if (shift == SHIFT_NONE)
        return VERDICT_UNCHANGED;
    if (shift_is_unproven(shift))
        return VERDICT_INCONCLUSIVE;
    if (better == BETTER_UNKNOWN)
        return VERDICT_CHANGED;
    return shift == SHIFT_GAIN ? VERDICT_IMPROVED : VERDICT_REGRESSED;
}

bool shift_is_unproven(Shift shift)
{
    return shift == SHIFT_UNPROVEN_GAIN || shift == SHIFT_UNPROVEN_LOSS;
}

bool change_exceeds(double change, double limit)
{
    return fabs(change) > limit + 1e-12;
}

bool change_is_loss(double change, double limit, Direction better)
{
    return change_exceeds(change, limit) && better != (change < 0 ? BETTER_LOWER : BETTER_HIGHER);
}

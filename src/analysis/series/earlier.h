/* What earlier runs tell of a row that has one run an arm, beyond how far runs scatter. */
#pragma once

#include "analysis/series/fit.h"

/* Whether its noise between runs comes from history alone. */
bool earlier_stands_alone(const Fit *fit);
/*
 * If the baseline agrees with the latest earlier runs, their common level is a better start for the
 * test than the baseline's, which has its own luck. This nearly halves the variance.
 */
void earlier_steady_baseline(Fit *fit);
/*
 * A few earlier runs are a weak guide, and may have met other machines than today's. So what the
 * two runs themselves show is averaged in: their insides, and the `spread` of their suite.
 */
void earlier_hear_today(Fit *fit, double spread);
/*
 * Whether the row's own two runs prove its shift, and half of the earlier runs side with the
 * baseline. The other half may then be a change that came and went, and no noise.
 */
bool earlier_may_hide_shift(const Fit *fit, double spread, double significance, Arena *scratch);

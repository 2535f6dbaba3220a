/* What earlier runs tell of a row that has one run an arm, beyond how far runs scatter. */
#pragma once

#include "analysis/series/fit.h"

/*
 * Another kind of machine moves a suite's rows unevenly, so the spread of their changes tells how
 * alike two runs are; `spread` is that between the arms, with its degrees of freedom. A run that is
 * unlike the treatment shows a noise that the treatment did not have. Members with one run an arm
 * forget such earlier runs, and learn whether the baseline is one.
 */
void earlier_keep_alike(Fits *members, Arena *arena, double spread, double degrees);
/* Whether its noise between runs comes from history alone. */
bool earlier_stands_alone(const Fit *fit);
/* Averages in what the insides of the two runs show. History cannot argue any of that away. */
void earlier_hear_today(Fit *fit);
/* Counts the baseline's distance from the latest earlier runs as noise. */
void earlier_hear_baseline(Fit *fit);
/*
 * If the baseline agrees with the latest earlier runs, their common level is a better start for the
 * test than the baseline's, which has its own luck. This nearly halves the variance. So is their
 * level alone, if they are like the treatment and the baseline is not.
 */
void earlier_steady_baseline(Fit *fit);
/*
 * Whether the row's own two runs prove its shift, and half of the earlier runs side with the
 * baseline. The other half may then be a change that came and went, and no noise. Without a suite
 * to show a slower machine, the first is enough.
 */
bool earlier_may_hide_shift(const Fit *fit, double spread, double significance, Arena *scratch);

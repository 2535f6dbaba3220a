/* Noise as repeated trials, earlier runs and the drift inside a run show it. */
#pragma once

#include "analysis/stages/row.h"

/* Tests the row's sums, and its levels where those are steadier. */
void noise_from_trials(OpenRow *row, const StageContext *context);

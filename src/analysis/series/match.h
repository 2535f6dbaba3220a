/* Makes a row of each series of two arms. */
#pragma once

#include "analysis/series/result.h"

/* The treatment's values are put in the baseline's unit. Rows come by metric, and then by id. */
int series_match(SeriesAnalysis *analysis, Arena *arena, const Arm *baseline, const Arm *treatment,
                 const Settings *settings, Error *error);

/* Refuses a comparison of series that cannot be what the user meant. */
#pragma once

#include "analysis/series/result.h"

/* The arms must share a series, unless they have stages or something failed. */
int series_check_overlap(const SeriesAnalysis *analysis, Arena *arena, const Arm *baseline,
                         const Arm *treatment, Error *error);
/* Every metric that a setting names must exist. */
int series_check_metrics(const SeriesAnalysis *analysis, Arena *arena, const Settings *settings,
                         Error *error);

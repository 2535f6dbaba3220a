/* Works out every figure of every row. None depends on a threshold. */
#pragma once

#include "analysis/series/result.h"
#include "stats/permutation.h"

int series_measure(SeriesAnalysis *analysis, Arena *arena, const Settings *settings,
                   const Resampling *resampling, const SeriesAnalysis *previous, Error *error);

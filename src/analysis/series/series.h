/* Matches, measures and judges the series of two arms. */
#pragma once

#include "analysis/series/metric.h"
#include "stats/permutation.h"

/*
 * Both arms must have series. Arms that have neither a series in common nor stages are an error, as
 * is a setting for an unknown metric. The result points into the arms.
 *
 * `previous` is NULL, or an analysis of the same arms with the same dropped dimensions, seed and
 * resample count: its permutation tests are then reused.
 */
int series_analyze(SeriesAnalysis *out, Arena *arena, const Arm *baseline, const Arm *treatment,
                   const Settings *settings, const Resampling *resampling,
                   const SeriesAnalysis *previous, Error *error);

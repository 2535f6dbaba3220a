/* Gives each row its verdict and the reason, and sums each metric up. */
#pragma once

#include "analysis/series/result.h"

void series_judge(SeriesAnalysis *analysis, Arena *arena, const Settings *settings);

/* Marks the rows that --ignore, or the default list, keeps out of the verdict. */
#pragma once

#include "analysis/series/result.h"

void series_mark_ignored(SeriesAnalysis *analysis, Arena *arena, const Settings *settings);

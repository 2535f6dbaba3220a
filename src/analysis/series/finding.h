/* From the rows' verdicts to one verdict on the treatment, with its headline. */
#pragma once

#include "analysis/series/result.h"

void series_find(SeriesAnalysis *analysis, Arena *arena);

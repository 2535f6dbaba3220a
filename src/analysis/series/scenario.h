/* Names each row by the dimensions that vary, and lists those that all rows share. */
#pragma once

#include "analysis/series/result.h"

void series_name_scenarios(SeriesAnalysis *analysis, Arena *arena);

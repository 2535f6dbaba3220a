/* Finds the rows that each failure cost. */
#pragma once

#include "analysis/series/result.h"

/* What an arm's series of FAILURE_METRIC says. NULL when memory runs out. */
const SeriesFailure *series_failure_new(Arena *arena, const Series *series, bool in_treatment);

/*
 * At first each failure has a row of its own. It moves to the rows that have just its dimensions.
 * Failing those, as for a package, it moves to the rows under it that its arm lacks. Failing those
 * too, it keeps its row.
 */
void series_place_failures(SeriesAnalysis *analysis, Arena *arena);

/* Lists the failures of the rows that count, each once. */
void series_list_failures(SeriesAnalysis *analysis, Arena *arena);

/* The model of noise for values that `abscope run` took in rounds, and the verdicts that follow. */
#pragma once

#include "analysis/series/result.h"

/* Whether the row is comparable, and its two sides come from the same rounds. */
bool series_is_paired(const SeriesResult *row);

/* Fills in the estimate of each paired row. Its p-value allows for all the rows that decide. */
void series_test_pairs(SeriesAnalysis *analysis);
/* Gives its verdict to a paired row that is neither ignored nor failed. */
void series_judge_pair(SeriesResult *row, const SeriesAnalysis *analysis, Arena *arena,
                       const Settings *settings);
/* Adds to the finding what is unsettled, what casts doubt, and a large change of wall time. */
void series_find_pairs(SeriesAnalysis *analysis, Arena *arena, const Settings *settings);

/* About how many more rounds would settle the verdict: 0 when it is, and at most infinite. */
double series_rounds_needed(const SeriesAnalysis *analysis, const Settings *settings);
/* The change of a wall time that is only context, when it is too large to pass over; else 0. */
double series_wall_time_change(const SeriesAnalysis *analysis, const Settings *settings);

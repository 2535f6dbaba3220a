/* The rows of one metric, taken together. */
#pragma once

#include "analysis/series/result.h"

/* Sums up some judged rows of one metric. The id is left NULL. */
MetricSummary series_summarize(const SeriesResult *const *rows, size_t count);
/* How many rows share the metric of the row `first`, while rows are still in order of metric. */
size_t series_rows_of_metric(const SeriesAnalysis *analysis, size_t first);

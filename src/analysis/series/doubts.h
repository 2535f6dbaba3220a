/* Finds the losses that the data suggests and cannot prove, which must not pass. */
#pragma once

#include "analysis/series/suite.h"

/* Whether an unproven loss is more than chance would give one of this many rows anyway. */
bool series_suggests_loss(const Estimate *estimate, const Criteria *criteria, size_t rows);

/* Gives a doubt to the rows whose loss a stray run, or their suite's level, may hide. */
void series_doubt_fits(const MetricFit *metric, SeriesResult *suite, Arena *arena,
                       const Criteria *criteria);
/* The same for a row that was tested by its samples' mean, which an outlier can move. */
void series_doubt_samples(SeriesResult *row, Arena *arena, const Criteria *criteria);

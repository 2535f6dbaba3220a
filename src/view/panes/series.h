/* The panes of a series and of a metric: samples, figures, the test and other scenarios. */
#pragma once

#include "view/panes/pane.h"

int describe_series(Pane *pane, const Listing *listing, const Row *row, Error *error);
int describe_metric(Pane *pane, const Listing *listing, const Row *row, Error *error);
int describe_benchmark_failure(Pane *pane, const Listing *listing, const Row *row, Error *error);

/* What the harness said of a failed benchmark, as lines without times. */
LogLines harness_log(Arena *arena, const SeriesFailure *failure);

/* Draws each run of a series apart, or each process of a lone run, beside the band of history. */
#pragma once

#include "analysis/series/result.h"
#include "view/panes/pane.h"

/* Adds nothing for a row that has one process an arm and no history. */
void pane_add_series_runs(Pane *pane, const SeriesResult *series);

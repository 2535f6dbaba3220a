/* Finds a change that lies in a few shards. It looks like drift to the sums, and the level is blind
 * to it. */
#pragma once

#include "analysis/stages/grid.h"

/* Fills in the row's outlying shards, and the estimate of what they add to the stage. */
void row_find_outliers(OpenRow *row, const StageContext *context, Arena *arena,
                       const ShardGrid *grid);

/* A model of noise, which proves the row's change where its outlying shards account for it. */
void noise_from_outliers(OpenRow *row, const StageContext *context);

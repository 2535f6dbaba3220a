/*
 * A run's level is the CPU that its stage would have taken, had every shard fared like the least
 * disturbed quarter. Interference only adds CPU time, so it moves the level far less than the sum.
 */
#pragma once

#include "analysis/stages/grid.h"

/* Sets the level of each of the row's trials and earlier runs that has enough shards for one. */
void row_set_levels(OpenRow *row, Arena *arena, const ShardGrid *grid);

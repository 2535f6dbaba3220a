/*
 * Finds the region of a grid whose changes stand highest above the rest.
 *
 * A region's evidence is the drop in weighted squared error when it gets a level of its own. The
 * rest has a level too, so a slower machine favours no region, but never one below zero, so the
 * rows that did not move do not stand out beside a gain. Each clause must pay for the number of
 * clauses that could have been chosen.
 */
#pragma once

#include "analysis/explain/region.h"

/*
 * `changes` has one for each point, and NAN for those that are not to count. The region has no
 * clauses when none pays for itself. The time grows as the points do.
 */
Region search_region(Arena *arena, const Grid *grid, const double *changes);

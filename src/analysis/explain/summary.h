/* Sums up some series as an explanation, with its figures and its sentence. */
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/explain/grid.h"

/* `way` is 1 for rows that got worse, and -1 for those that got better. */
Explanation explanation_of_points(Arena *arena, const Grid *grid, const GridIndexes *points,
                                  Conditions where, double way);
/* Of a row that moved by itself. */
Explanation explanation_of_lone_row(Arena *arena, const Grid *grid, GridIndex point);

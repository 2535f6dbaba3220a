/* Sums up some series as an explanation, with its figures and its sentence. */
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/explain/grid.h"

/* `way` is 1 for rows that got worse, and -1 for those that got better. */
Explanation explanation_of_points(Arena *arena, const Grid *grid, const GridIndexes *points,
                                  Conditions where, double way);
/* Of a row that moved by itself. */
Explanation explanation_of_lone_row(Arena *arena, const Grid *grid, size_t point);

/* Whether its verdict says that it changed: regressed, changed or improved. */
bool point_is_flagged(const GridPoint *point);
/* The same, or muted by the scenario rule although its own test proves it. */
bool point_is_proven(const GridPoint *point);

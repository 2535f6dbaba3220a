/* A part of a grid, given by a few clauses that all hold in it. */
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/explain/grid.h"

#define MOST_CLAUSES 4

typedef struct Clause {
    size_t axis;
    Relation relation;
    size_t label;
    const bool *metrics; /* on the metric's axis, in place of `label`: by label, those it takes */
    double cost;         /* the evidence that it must add to be worth saying */
} Clause;

typedef struct Region {
    Clause clauses[MOST_CLAUSES];
    size_t count; /* without any, it is the whole grid */
    double score; /* the evidence that it stands out, less the cost of its clauses */
} Region;

bool region_holds(const Region *region, const Grid *grid, size_t point);
/* Replaces `out` by the points in it. */
void region_select(GridIndexes *out, Arena *arena, const Region *region, const Grid *grid);
Region region_without(const Region *region, size_t clause);
/* Adds what its clauses say of dimensions, in place of what the list said of the same ones. */
void region_add_conditions(Conditions *out, Arena *arena, const Region *region, const Grid *grid);

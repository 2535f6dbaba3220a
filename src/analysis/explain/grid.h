/* The series of a comparison as points on a grid, whose axes are their dimensions and metric. */
#pragma once

#include "analysis/series/result.h"

/* The first axis is the metric. */
#define METRIC_AXIS 0

/* The search reads these many times, so they are narrow, and a large grid still fits the cache. */
typedef uint32_t GridIndex;
typedef LIST(GridIndex) GridIndexes;

/* One value of one axis. */
typedef struct GridLabel {
    size_t axis;
    const char *text;
    double rank;        /* its order along a numeric axis */
    GridIndexes points; /* those that have it */
} GridLabel;

typedef struct GridAxis {
    const char *key;
    GridIndexes labels; /* ascending on a numeric axis */
    Map by_text;
    bool is_numeric; /* it has three values or more, and all are quantities of one kind */
} GridAxis;

typedef struct GridPoint {
    const SeriesResult *row;
    double worse;     /* the logarithm of its change, turned so that above zero is worse */
    double threshold; /* the logarithm of the noise threshold */
    double scatter;   /* how far rows like it lie apart by chance, in the same measure */
    bool is_flagged;  /* its verdict says that it regressed, changed or improved */
    bool is_proven;   /* the same, or muted by the scenario rule although its own test proves it */
} GridPoint;

typedef struct Grid {
    LIST(GridAxis) axes;
    LIST(GridLabel) labels;
    LIST(GridPoint) points;
    GridIndexes point_labels; /* those of each point in turn */
    GridIndexes point_starts; /* where each point's begin, and then where the last one's end */
} Grid;

/* The metric's comes first. */
static inline GridIndexes grid_labels_of(const Grid *grid, size_t point)
{
    const GridIndex *start = &grid->point_starts.items[point];
    return (GridIndexes){.items = grid->point_labels.items + start[0],
                         .count = start[1] - start[0]};
}

/* Of the rows that were compared. Check the arena before using it. */
Grid grid_of(Arena *arena, const SeriesAnalysis *analysis, const Settings *settings);
/* Of values that it reorders; 0 when there are none. */
double grid_quantile(Doubles *values, double share);

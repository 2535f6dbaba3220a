/*
 * Fits the rows of one metric together. With enough of them, the level that they share in each run
 * is taken out and fitted by itself, so that a slow machine is one doubt and not many regressions,
 * and each row learns its noise from the others too.
 */
#pragma once

#include "analysis/series/fit.h"

typedef struct MetricFit {
    LIST(Fit) rows;
    size_t members; /* rows that are in the suite; 0 when there is none */
    Fit suite;
    double spread; /* the robust deviation of the members' shifts */
    bool is_real;  /* the suite's shift is beyond doubt, so it is left in the rows */
} MetricFit;

/* `rows` are all those of one metric. Those that fit_open refuses are left out. */
MetricFit suite_fit(Arena *arena, SeriesResult *rows, size_t count, FitRules rules);
/* Gives the suite's shift back to its rows, if it is beyond doubt. */
void suite_settle(MetricFit *metric, double significance);

/*
 * Fits the rows of one metric together. With enough of them, the level that they share in each run
 * is taken out and fitted by itself, so that a slow machine is one doubt and not many regressions,
 * and each row learns its noise from the others too.
 */
#pragma once

#include "analysis/series/fit.h"

/* The deviation of the shift between machines of a kind. It takes a factor of 1.6 for p < 0.01. */
#define MACHINE_DEVIATION 0.19
#define MACHINE_DEGREES 1e6
/* Runs that fix a level more closely than this had one steady machine. */
#define STEADY_ERROR 0.01

typedef struct MetricFit {
    Fits rows;
    Fits members;     /* the first of those, which are in the suite; none when there is no suite */
    Direction better; /* of every member */
    Fit suite;
    double spread;     /* the robust deviation of the members' shifts */
    double unevenness; /* the part of that which the insides of the runs do not explain */

    /* These come from suite_settle. */
    bool may_hide_rise; /* if the rows that fell show the machine, the others rose */
    bool may_hide_fall;
    bool is_real; /* the suite's shift is beyond doubt, so it is left in the rows */
} MetricFit;

/* `rows` are all those of one metric. Those that fit_open refuses are left out. */
MetricFit suite_fit(Arena *arena, SeriesResult *rows, size_t count, FitRules rules);

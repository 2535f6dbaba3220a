/* What the pairs of a row show so far, and how many more would settle it. */
#pragma once

#include "analysis/series/result.h"

typedef struct PairStanding {
    Shift shift;     /* unproven while the interval still allows a change that would matter */
    bool is_proven;  /* that there is a change at all, however small */
    bool is_slight;  /* what the interval allows is too little to matter beside the whole */
    bool is_coarse;  /* the kernel's steps in counting it are larger than the threshold */
    bool hides_loss; /* the means show a loss that the typical pair does not */
    size_t pairs;
    double more_pairs; /* 0 when it is settled; infinite when it lies on the threshold */
} PairStanding;

/* How many paired tests share the significance level: every row that decides, in each treatment. */
double standing_family(const SeriesAnalysis *analysis);
/* Both take a paired row. */
Estimate standing_estimate(const SeriesResult *row, double family);
PairStanding standing_of(const SeriesResult *row, const SeriesAnalysis *analysis,
                         const Settings *settings);
/* The wall time of commands that abscope timed itself, or NULL. */
const SeriesResult *standing_wall_time(const SeriesAnalysis *analysis);

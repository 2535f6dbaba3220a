/* Amends a row's verdict for what its test cannot say: a doubt, its suite, the number of rows. */
#pragma once

#include "analysis/series/result.h"

typedef struct Caution {
    Criteria criteria;
    size_t rows;            /* how many were tested */
    bool is_strong;         /* the change is past the absolute strength */
    bool is_metric_still;   /* the scenario rule would mute the row, even if it were proven */
    bool moved_with_metric; /* whose rows moved as a whole, and have no suite to stand for that */
    bool allows_for_rows;
} Caution;

/* For a comparable row that has its verdict. Leaves a doubt and a remedy only where they apply. */
void series_apply_caution(SeriesResult *row, Arena *arena, const Caution *caution);
/* Gives a row that was tested by its samples the change that they could have found. */
void series_add_detectable(SeriesResult *row, double significance);

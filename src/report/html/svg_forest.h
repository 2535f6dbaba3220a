/* The forest plot, which has a drawing in each row of a table and its axis in the table's head. */
#pragma once

#include "view/tables/table.h"

typedef struct Forest {
    const Settings *settings;
    double reach; /* the axis runs from -reach to reach */
} Forest;

Forest forest_of(const Table *table, const Settings *settings);
void forest_axis(Buffer *out, const Forest *forest);
void forest_row(Buffer *out, const Forest *forest, const Row *row, Meaning meaning);

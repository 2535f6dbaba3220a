/* Inline charts. Their colours come from the page's style sheet, through the meanings' classes. */
#pragma once

#include "base/memory/buffer.h"
#include "view/panes/pane.h"

const char *svg_class(Meaning meaning);
void svg_chart(Buffer *out, const Chart *chart);

/* The forest plot has a drawing in each row of a table, and its axis in the table's head. */
typedef struct Forest {
    const Settings *settings;
    double reach; /* the axis runs from -reach to reach */
} Forest;

Forest forest_of(const Table *table, const Settings *settings);
void forest_axis(Buffer *out, const Forest *forest);
void forest_row(Buffer *out, const Forest *forest, const Row *row, Meaning meaning);

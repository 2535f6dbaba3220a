/* The rows of a folded table: each stands for several, whole or spread across columns. */
#pragma once

#include "view/tables/axes.h"
#include "view/tables/blend.h"

typedef struct RowGroup {
    Dimensions where;   /* what its rows have in common; "" where they lack a key */
    Dimensions varying; /* those of them that have a column */
    const char *scenario;
    Blend whole;
    double largest;     /* the size of its change, or of the largest that is spread */
    Blend **across;     /* for each value that is spread; NULL where it has no rows */
    const char *filter; /* which its rows passed, or NULL */
} RowGroup;

extern const RowOps group_ops;

/* The first columns of a table whose groups are of one name each, such as a metric. */
void group_add_name(Table *table, const char *key);
/* The mean, its interval and the counts by verdict. */
void group_add_figures(Table *table);
/* A column for each value. `details` is a table of the rows when each cell has only one of them. */
void group_add_matrix(Table *table, const TableAxis *spread, const Table *details);

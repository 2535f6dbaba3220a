/* Orders rows by any of their fields. */
#pragma once

#include "view/tables/table.h"

/* Units that convert into each other are a family, named by the first of them that was met. */
typedef struct UnitScale {
    size_t family;
    double factor; /* into that first unit */
} UnitScale;

typedef struct UnitScales {
    Strings families;
    LIST(UnitScale) all;
    Map by_unit;
} UnitScales;

/* By which figures of many units sort: 2 s comes after 900 ms. */
UnitScale sort_scale_of(UnitScales *scales, Arena *arena, const char *unit);

/* Sets what the table is sorted by. An unknown key is an ERROR_USAGE that lists known ones. */
int table_choose_sort(Table *table, const Arrangement *arrangement, Error *error);
/* Puts the table's rows, or others such as its headings, in that order. */
void table_sort_rows(Table *table, Rows *rows);

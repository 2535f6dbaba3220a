/* Finds the rows that match what a person typed. */
#pragma once

#include "view/tables/table.h"

/* Drops the rows that do not match. Arrangement says what a filter may hold. */
int table_filter(Table *table, const char *filter, Error *error);
/* Whether the row's text contains `text`, in any letter case. */
bool table_row_contains(const Table *table, size_t row, const char *text);

/* Orders rows by any of their fields. */
#pragma once

#include "view/tables/table.h"

/* Sets what the table is sorted by. An unknown key is an ERROR_USAGE that lists known ones. */
int table_choose_sort(Table *table, const Arrangement *arrangement, Error *error);
/* Puts the table's rows, or others such as its headings, in that order. */
void table_sort_rows(Table *table, Rows *rows);

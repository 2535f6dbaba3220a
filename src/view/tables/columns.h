/* Chooses a table's columns and measures them. */
#pragma once

#include "view/tables/table.h"

/* Lists the fields that have a title, from left to right. No field can be added after this. */
void table_order_fields(Table *table);
void table_add_columns(Table *table);

/* The tables inside a pane, whose cells are given one by one, row after row. */
#pragma once

#include "view/panes/pane.h"

/*
 * `titles` lists the columns as "name|>figure", where '>' marks numbers. Columns are dropped from
 * the right when space is short. The result is NULL when memory runs out, which the rest accept.
 */
Table *pane_add_table(Pane *pane, const char *title, const char *titles);
void table_add_text(Table *table, const char *text, Meaning meaning);
void table_add_figure(Table *table, double value, const char *text, Meaning meaning);
void table_add_number(Table *table, double value, ShortText (*format)(double));

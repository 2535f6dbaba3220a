/* A metric as a row that sums up its series. */
#pragma once

#include "view/tables/table.h"

extern const RowOps metric_ops;

/* A row for each metric among the table's rows of series, in the order of their first series. */
Rows metric_rows(Table *table);
/* Puts the rows of a table of series under headings, and hides those that are not unfolded. */
void metric_group_table(Table *table);

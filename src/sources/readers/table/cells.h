/* Numbers and times in the current row, however a person or a spreadsheet spelled them. */
#pragma once

#include "sources/readers/table/table.h"

typedef enum CellKind { CELL_MISSING, CELL_NUMBER, CELL_TEXT } CellKind;

/* NaN and the like count as missing. */
CellKind cell_kind(const Cell *cell);

/*
 * A missing cell gives NAN. "1,234" and "1.234" are settled by the other cells of the column, then
 * of the table, then by `is_count`; failing that they are an error.
 */
int table_number(double *value, Table *table, size_t column, bool is_count, Error *error);

/*
 * Seconds since 1970; UTC unless a zone is given. "01/02/2026" is settled by the other cells of
 * the column, then by the time that it should be `near`; failing that it is an error.
 */
int table_time(double *time, Table *table, size_t column, double near, Error *error);

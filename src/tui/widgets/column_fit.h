/* Fits a table's columns into a width, and draws its rows. */
#pragma once

#include "tui/terminal/canvas.h"
#include "view/tables/table.h"

#include <stdint.h>

enum { FIT_MAX_COLUMNS = 256, LIT_COLUMNS = 64 };

/* Which of a matrix's columns are shown. They scroll, since dropping one could hide a loss. */
typedef struct HeatWindow {
    size_t first;
    size_t shown;
    size_t total;
} HeatWindow;

typedef struct ColumnFit {
    const Table *table;
    size_t count;
    int x[FIT_MAX_COLUMNS];
    int width[FIT_MAX_COLUMNS]; /* 0 when the column was dropped */
    HeatWindow heat;
} ColumnFit;

/* Drops the least important columns first, and never cuts a number. */
ColumnFit fit_columns(Canvas *canvas, const Table *table, int width);
/* The same for a matrix that is scrolled to its column `first_heat`. */
ColumnFit fit_columns_from(Canvas *canvas, const Table *table, int width, size_t first_heat);
/* With an arrow if the table is sorted by it. */
const char *fit_title(Canvas *canvas, const Table *table, size_t column);
void fit_draw_titles(const ColumnFit *fit, Pen pen);
/* `flags` are added to every cell's style. `lit` has a bit for each column that just changed. */
void fit_draw_row(const ColumnFit *fit, Pen pen, size_t row, Style flags, uint64_t lit);

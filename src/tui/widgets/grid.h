/* Fits a table's columns into a width, and draws its rows. */
#pragma once

#include "tui/terminal/canvas.h"

#include <stdint.h>

enum { GRID_MAX_COLUMNS = 64 };

typedef struct Grid {
    const Table *table;
    size_t count;
    int x[GRID_MAX_COLUMNS];
    int width[GRID_MAX_COLUMNS]; /* 0 when the column was dropped */
} Grid;

/* Drops the least important columns first, and never cuts a number. */
Grid grid_fit(Canvas *canvas, const Table *table, int width);
void grid_draw_titles(const Grid *grid, Pen pen);
/* `flags` are added to every cell's style. `lit` has a bit for each column that just changed. */
void grid_draw_row(const Grid *grid, Pen pen, size_t row, Style flags, uint64_t lit);

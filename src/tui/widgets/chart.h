/* Charts in text. No two traces differ by colour alone. */
#pragma once

#include "tui/terminal/canvas.h"
#include "view/panes/pane.h"

/* Draws from the top of `area` down, whatever its height, and returns the number of lines. */
int chart_draw(Canvas *canvas, Rect area, const Chart *chart);

/* For chart_line.c. */
int chart_draw_lines(Canvas *canvas, Rect area, const Chart *chart);
/* Which of `cells` equal parts of the range holds `value`; the nearest when none does. */
int chart_cell(double value, double low, double high, int cells);
/* "limit 2 GiB" */
const char *chart_marker_text(Canvas *canvas, const Chart *chart);

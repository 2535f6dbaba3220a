/* Charts in text. No two traces differ by colour alone. */
#pragma once

#include "tui/terminal/canvas.h"
#include "view/panes/pane.h"

/* Draws from the top of `area` down, whatever its height, and returns the number of lines. */
int plot_draw(Canvas *canvas, Rect area, const Chart *chart);

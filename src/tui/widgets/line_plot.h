/* A line chart in text, with its axes and its legend. */
#pragma once

#include "tui/widgets/axis.h"

/* Draws from the top of `area` down, and returns the number of lines. */
int line_plot_draw(Canvas *canvas, Rect area, const Chart *chart);

/* What all plots share: where a value lies, and how a marked one is named. */
#pragma once

#include "tui/terminal/canvas.h"
#include "view/panes/pane.h"

/* Which of `cells` equal parts of the range holds `value`; the nearest when none does. */
int axis_cell(double value, double low, double high, int cells);
/* "limit 2 GiB" */
const char *axis_marker_text(Canvas *canvas, const Chart *chart);

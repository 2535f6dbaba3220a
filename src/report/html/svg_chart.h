/* A pane's chart as inline SVG. Its colours come from the page's style sheet. */
#pragma once

#include "base/memory/buffer.h"
#include "view/panes/chart.h"

void svg_chart(Buffer *out, const Chart *chart);

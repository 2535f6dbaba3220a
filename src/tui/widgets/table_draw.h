/* Draws a table's titles and visible rows, and says how it is arranged. */
#pragma once

#include "tui/widgets/table_view.h"

/* What stands before a row: two cells at most. */
typedef struct Gutter {
    char text[16];
    Style style;
} Gutter;

typedef Gutter GutterOf(const Row *row, const void *payload);

void table_view_draw(TableView *view, Runtime *runtime, Canvas *canvas, Rect area,
                     GutterOf *gutter_of, const void *payload);
/* "filter x · sort cpu_pct ▾ · 3 of 12 rows" */
const char *table_view_status(const TableView *view, Canvas *canvas);

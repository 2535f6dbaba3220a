/* What all pages share: a table with its preview, a pane, searching and filtering. */
#pragma once

#include "tui/state/app.h"

/* A table, with the selected row's pane below it when there is room to spare. */
void page_draw_table(Page *page, App *app, Canvas *canvas, Rect area);
/* A pane, with its parent's table above it unless it fills the screen. */
void page_draw_pane(Page *page, App *app, Canvas *canvas, Rect area);
/* Says that there is no data yet, or why there is none. */
void page_draw_waiting(Page *page, App *app, Canvas *canvas, Rect area);
/* What all tables and all panes do: move, sort, search, filter. */
bool page_act_on_table(Page *page, App *app, Action action);
bool page_act_on_pane(Page *page, App *app, Action action);

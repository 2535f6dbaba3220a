/* The recent comparisons, from which one is opened again. */
#pragma once

#include "tui/state/page.h"

extern const PageOps recent_page;

/* Reads the journals on a worker, unless that has been done since the last comparison. */
void recent_update(App *app);
bool recent_has_any(const App *app);
/* Offers the last one, on a line of the picker. */
void recent_draw_last(const App *app, Pen pen);

/* Makes arms of the jobs or runs in whichever of the picker's tables is in front. */
#pragma once

#include "tui/state/page.h"

/* False for an action that picks nothing. */
bool picking_act(App *app, Action action);
void picking_hint(const App *app, Hints *hints);
/* The less used keys, for whatever room is left. */
void picking_hint_more(const App *app, Hints *hints);
/* The letter of a row's arm. Its payload is the App. */
Gutter picking_gutter(const Row *row, const void *payload);
/* Says what to pick next, and what has been picked. */
void picking_draw_banner(const App *app, Pen pen);

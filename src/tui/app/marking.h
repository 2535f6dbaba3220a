/* Marks rows as seen, and writes notes on them. All of it needs a comparison. */
#pragma once

#include "tui/state/app.h"

/* The row under the cursor and, when that is a group, its members. */
void marking_toggle_row(App *app);
/* Every row that passes the filter. */
void marking_toggle_all(App *app);
void marking_ask_for_note(App *app);

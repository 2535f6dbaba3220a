/* Stepping through the rows that need a look, and marking them. */
#pragma once

#include "tui/state/app.h"

/* All three need a comparison. `direction` is 1 or -1. */
void problems_step(App *app, int direction);
void problems_toggle_seen(App *app);
void problems_ask_for_note(App *app);

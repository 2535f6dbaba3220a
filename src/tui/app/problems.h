/* Stepping through the rows that need a look. */
#pragma once

#include "tui/state/app.h"

/* It needs a comparison. `direction` is 1 or -1. */
void problems_step(App *app, int direction);

/* Keys that are typed before their rows are ready wait, and then act as if they had been there. */
#pragma once

#include "tui/state/app.h"

/* Acts on the key now, or keeps it. */
void typeahead_press(App *app, KeyPress press);
/* Acts on the oldest key that was kept. False when there is none, or it must wait longer. */
bool typeahead_replay(App *app);

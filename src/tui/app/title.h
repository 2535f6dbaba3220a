/* The first line of the screen: the arms or the source, and how fresh the data is. */
#pragma once

#include "tui/state/app.h"

void title_draw(App *app, Pen pen);

/* The whole screen, and its bottom lines: messages, the status or a prompt, and the hints. */
#pragma once

#include "tui/state/app.h"

/* Returns the caret, whose width is 0 when it is hidden. */
Rect frame_draw(App *app, Canvas *canvas, Rect area);

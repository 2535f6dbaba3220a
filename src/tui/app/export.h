/* Writes what is on screen to a file or the clipboard, on a worker. */
#pragma once

#include "tui/state/app.h"

void export_ask(App *app);
void export_ask_to_copy(App *app);
/* Says how the finished exports went. */
void export_update(App *app);

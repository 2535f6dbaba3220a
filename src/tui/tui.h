/* The screen, as the rest of the program sees it. */
#pragma once

#include "tui/state/request.h"

/* Whether there is a terminal to draw on and to read keys from. */
bool tui_is_available(void);
/* Returns with the terminal restored. It fails if an error kept anything from ever loading. */
int tui_run(const TuiRequest *request, Error *error);
/* For the handlers of fatal signals: async-signal-safe, and harmless when no screen is open. */
void tui_restore_terminal(void);

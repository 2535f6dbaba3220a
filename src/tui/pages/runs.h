/* The picker: a source's runs, from which the arms are chosen. */
#pragma once

#include "tui/state/page.h"

extern const PageOps runs_page;

void runs_ask_for_source(App *app);
/* Says what to pick next, and what has been picked. */
void runs_draw_banner(const App *app, Pen pen);

/* The picker: a source's jobs or runs, and the executions of one job. */
#pragma once

#include "tui/state/page.h"

extern const PageOps runs_page;

void runs_ask_for_source(App *app);

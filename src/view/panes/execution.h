/* The pane of an execution pair, and the blocks on executions that other panes show too. */
#pragma once

#include "view/panes/pane.h"

void describe_execution(Pane *pane, const Listing *listing, const Row *row);

/* Any counters of the executions, added up in each arm, and any events of a lone pair. */
void pane_add_execution_facts(Pane *pane, const Listing *listing, const ExecutionPairs *pairs);
/* The last of Iris's events for the execution's tasks. `title` is used only when there are some. */
void pane_add_events(Pane *pane, const char *title, const Execution *execution);

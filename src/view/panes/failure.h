/* The panes of a stage's failure, and of a group of failures that are alike. */
#pragma once

#include "view/panes/pane.h"

void describe_failure(Pane *pane, const Listing *listing, const Row *row);
void describe_failure_group(Pane *pane, const Listing *listing, const Row *row);

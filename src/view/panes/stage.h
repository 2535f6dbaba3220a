/* The pane of a stage: why it got its verdict, its figures, and how its shards differ. */
#pragma once

#include "view/panes/pane.h"

void describe_stage(Pane *pane, const Listing *listing, const Row *row);

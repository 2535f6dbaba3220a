/* The blocks of a stage's pane that show its shards. */
#pragma once

#include "view/panes/pane.h"

/* Their CPU, pooled and then run by run. */
void pane_add_shard_cpu(Pane *pane, const Listing *listing, const StageResult *stage);
/* Their memory, their order and their skew. */
void pane_add_shard_details(Pane *pane, const Listing *listing, const StageResult *stage);

/* The panes of triage: a stage's failure, and one shard with its attempts, memory and log. */
#pragma once

#include "view/panes/pane.h"

void describe_failure(Pane *pane, const Listing *listing, const Row *row);
void describe_shard(Pane *pane, const Listing *listing, const Row *row);
/* A shard's pane with what was fetched for it. `detail` is NULL until then. */
int pane_of_shard(const Pane **out, const Comparison *comparison, const Shard *shard,
                  const ShardDetail *detail, Error *error);

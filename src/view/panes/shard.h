/* The panes of a shard: in both arms, and in one with its attempts, memory and log. */
#pragma once

#include "view/panes/pane.h"

void describe_shard_match(Pane *pane, const Listing *listing, const Row *row);
void describe_shard(Pane *pane, const Listing *listing, const Row *row);
/* A shard's pane with what was fetched for it. `detail` is NULL until then. */
int pane_of_shard(const Pane **out, const Comparison *comparison, const Shard *shard,
                  const ShardDetail *detail, Error *error);

void pane_add_attempts(Pane *pane, const char *title, const Shard *shard);
/* Each attempt is a curve that starts at zero seconds. The limit is marked. */
void pane_add_memory(Pane *pane, const char *title, const Settings *settings, const Shard *shard,
                     const MemorySamples *samples);
/* A line that names the execution and its job. */
void pane_add_origin(Pane *pane, const Execution *execution);

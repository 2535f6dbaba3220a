/* Works out why a stage failed or stopped. */
#pragma once

#include "analysis/stages/runs.h"
#include "analysis/triage/failure.h"

/* A Failure for each dead stage or driver: the treatment's first, abandoned ones last. */
Failures triage_failures(Arena *arena, const ExecutionRuns *runs);

/* Whether a peak is far above those of the shards that finished. */
bool peak_towers(double peak, const Skew *finished);
/* Iris's word that a container ran out of memory just as the shard lost an attempt, or NULL. */
const TaskEvent *event_of_memory(const Shard *shard);

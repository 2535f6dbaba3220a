/* Fetches what a drill-down into one shard shows. */
#pragma once

#include "model/execution.h"

struct Loader;

/* One shard's memory samples and its job's log lines. */
int loader_fetch_shard(const ShardDetail **out, struct Loader *loader, const Execution *execution,
                       const Stage *stage, int shard, Error *error);

/* Raw memory samples and log lines: for a failure at once, and for any shard on request. */
#pragma once

#include "sources/finelog/queries/server.h"

/* Adds log lines and failed shards' memory samples, if the execution failed or stopped. */
int detail_add_to_failure(Execution *execution, Server *server, Error *error);
int detail_of_shard(ShardDetail *detail, Server *server, const Execution *execution,
                    const Stage *stage, int shard, Error *error);

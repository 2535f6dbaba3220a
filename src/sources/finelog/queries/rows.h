/* Brings the rows of Zephyr's tables, for some executions, into a RowSet. */
#pragma once

#include "base/limits.h"
#include "sources/finelog/queries/server.h"

/* zephyr.execution and zephyr.stage: a few rows an execution. */
int rows_fetch_outlines(RowSet *rows, Server *server, const Strings *ids, Error *error);
/* zephyr.worker, reduced by the server to about one row an attempt. */
int rows_fetch_attempts(RowSet *rows, Server *server, const char *const *ids, size_t count,
                        Error *error);

static inline bool cell_shard(int *shard, const Cell *cell)
{
    bool is_index = cell->number >= 0 && cell->number <= LIMIT_SHARD_INDEX;
    *shard = is_index ? (int)cell->number : 0;
    return is_index;
}

/* Runs one query over many executions, in parts that the server can manage. */
#pragma once

#include "sources/finelog/queries/server.h"

typedef struct SqlScan {
    /* The query for the rows that pass `filter`. */
    const char *(*sql)(Server *server, const char *filter);
    void (*take_row)(const SqlValue *row, void *payload);
    void *payload;
    size_t columns;
    const char *bound;    /* a further condition, or NULL */
    bool splits_by_shard; /* no row of the answer depends on two shards */
} SqlScan;

/* A part that is too large or too slow is halved, a few times at most. */
int scan_run(const SqlScan *scan, Server *server, const char *const *ids, size_t count,
             Error *error);

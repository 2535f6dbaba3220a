#include "sources/finelog/queries/fetch.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/attempts.h"
#include "sources/finelog/queries/detail.h"
#include "sources/finelog/queries/outlines.h"

static size_t known_shards(const Execution *outline)
{
    double shards = 0;
    LIST_EACH (stage, &outline->stages)
        shards += fmax(stage->row.total_shards, 0);
    return (size_t)fmin(fmax(shards, outline->input_shards), LIMIT_SHARD_INDEX);
}

/* Asks for as many executions at a time as make an answer of a comfortable size. */
static int fetch_attempts(RowSet *rows, Server *server, const Strings *ids,
                          const Executions *outlines, Error *error)
{
    Map sizes = {0};
    LIST_EACH (id, ids)
        map_put(&server->scratch, &sizes, *id, 0);
    LIST_EACH (outline, outlines)
        map_put(&server->scratch, &sizes, (*outline)->id, known_shards(*outline));
    size_t room = server->transport->comfortable_rows;
    for (size_t first = 0, end = 0; first < ids->count; first = end) {
        size_t shards = map_get(&sizes, ids->items[end++]);
        while (end < ids->count && (shards += map_get(&sizes, ids->items[end])) <= room)
            end++;
        if (attempts_fetch(rows, server, ids->items + first, end - first, error) < 0)
            return -1;
    }
    return 0;
}

/* Stage rows come first: Zephyr writes them last, so the worker rows are then at least as new. */
static int fetch_rows(RowSet *rows, Server *server, const Strings *ids, Error *error)
{
    Shared *owner = SHARED_NEW(Shared);
    if (!owner)
        return error_no_memory(error);
    Executions outlines = {0};
    int status = outlines_fetch(rows, server, ids, error);
    if (status == 0)
        status = row_set_finish(&outlines, owner, rows, NAN, error);
    if (status == 0)
        status = fetch_attempts(rows, server, ids, &outlines, error);
    shared_release(owner);
    return status;
}

int fetch_executions(Results *results, Server *server, const Strings *ids, Error *error)
{
    double as_of = timestamp_now();
    Strings distinct = {0};
    strings_add_all(&server->scratch, &distinct, ids);
    Executions fetched = {0};
    RowSet rows = {0};
    int status = fetch_rows(&rows, server, &distinct, error);
    if (status == 0)
        status = row_set_finish(&fetched, results, &rows, as_of, error);
    row_set_free(&rows);
    if (status < 0)
        return -1;
    /* Nobody else can see them yet, so they may still change. */
    LIST_EACH (execution, &fetched)
        if (detail_add_to_failure((Execution *)*execution, server, error) < 0)
            return -1;
    LIST_EACH (execution, &fetched)
        LIST_PUSH(&results->shared.arena, &results->executions, *execution);
    return arena_check(&results->shared.arena, error);
}

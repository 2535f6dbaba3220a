#include "base/os/timestamp.h"
#include "sources/finelog/queries/operations.h"
#include "sources/finelog/queries/rows.h"

static double known_shards(const Executions *outlines, const char *id)
{
    double shards = 0;
    LIST_EACH (execution, outlines) {
        if (strcmp((*execution)->id, id) != 0)
            continue;
        LIST_EACH (stage, &(*execution)->stages)
            shards += fmax(stage->row.total_shards, 0);
        shards = fmax(shards, (*execution)->input_shards);
    }
    return shards;
}

/* Asks for as many executions at a time as make an answer of a comfortable size. */
static int fetch_attempts(RowSet *rows, Server *server, const Strings *ids,
                          const Executions *outlines, Error *error)
{
    double room = (double)server->transport->comfortable_rows;
    for (size_t first = 0, end = 0; first < ids->count; first = end) {
        double shards = known_shards(outlines, ids->items[end++]);
        while (end < ids->count && (shards += known_shards(outlines, ids->items[end])) <= room)
            end++;
        if (rows_fetch_attempts(rows, server, ids->items + first, end - first, error) < 0)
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
    int status = rows_fetch_outlines(rows, server, ids, error);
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

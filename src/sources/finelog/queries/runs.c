#include "sources/finelog/queries/runs.h"

#include "base/os/timestamp.h"
#include "base/text/text.h"
#include "sources/finelog/queries/ids.h"
#include "sources/finelog/queries/outlines.h"
#include "sources/finelog/queries/scan.h"

enum { RUNS_PER_PAGE = 200 };

enum {
    SUMMARY_ID,
    SUMMARY_STAGE,
    SUMMARY_STARTED,
    SUMMARY_UPDATED,
    SUMMARY_CPU,
    SUMMARY_PEAK,
    SUMMARY_ENDED_SHARDS,
    SUMMARY_LAST_SHARD,
    SUMMARY_COLUMNS,
};

static const char *summaries_sql(Server *server, const char *filter)
{
    return arena_printf(
        &server->scratch,
        "SELECT execution_id, stage_name, min(started) AS started, max(updated) AS updated, "
        "sum(cpu) AS cpu, max(peak) AS peak, count(ended) AS ended, max(shard_idx) AS last_shard "
        "FROM (SELECT execution_id, stage_name, shard_idx, min(ts) AS started, max(ts) AS updated, "
        "max(cpu_time_total) FILTER (WHERE status = 'END') AS cpu, max(mem_peak_bytes) AS peak, "
        "max(ts) FILTER (WHERE status = 'END') AS ended FROM %s WHERE %s "
        "AND stage_name IS NOT NULL GROUP BY execution_id, stage_name, shard_idx) "
        "GROUP BY execution_id, stage_name",
        server->from[TABLE_WORKER], filter);
}

/* Two attempts stand for a whole stage: one for the shards that ended, and one for the rest. */
static void take_summary(const SqlValue *row, void *rows)
{
    const char *id = sql_value_text(&row[SUMMARY_ID]);
    const char *stage = sql_value_text(&row[SUMMARY_STAGE]);
    Attempt attempt = {
        .status = STATUS_END,
        .started = row[SUMMARY_STARTED].number,
        .updated = row[SUMMARY_UPDATED].number,
        .cpu = row[SUMMARY_CPU].number,
        .mem_peak = row[SUMMARY_PEAK].number,
    };
    double ended = row[SUMMARY_ENDED_SHARDS].number;
    if (ended > 0)
        row_set_add_attempt(rows, id, stage, &attempt);
    attempt.shard = 1;
    attempt.status = STATUS_RUNNING;
    if (ended != row[SUMMARY_LAST_SHARD].number + 1)
        row_set_add_attempt(rows, id, stage, &attempt);
}

/* Without a plan, a Write that has a row for each stage before it shows that none is missing. */
static bool has_every_stage_row(const Execution *outline)
{
    size_t count = outline->stages.count;
    if (outline->plan.count || !count)
        return count && count >= outline->plan.count;
    const char *last = LIST_LAST(&outline->stages)->name;
    return text_starts_with(last, short_printf("stage%zu-", count - 1).text) &&
           text_ends_with(last, "Write");
}

static int summarize_gaps(RowSet *rows, void *owner, Server *server, const Strings *ids,
                          Error *error)
{
    Executions outlines = {0};
    if (row_set_finish(&outlines, owner, rows, NAN, error) < 0)
        return -1;
    Map complete = {0};
    LIST_EACH (outline, &outlines)
        if (has_every_stage_row(*outline) && execution_state(*outline) != RUN_FAILED)
            map_put(&server->scratch, &complete, (*outline)->id, 0);
    Strings with_gaps = {0};
    LIST_EACH (id, ids)
        if (server->from[TABLE_WORKER] && map_get(&complete, *id) == MAP_MISSING)
            LIST_PUSH(&server->scratch, &with_gaps, *id);
    SqlScan summaries = {summaries_sql, take_summary, rows, .columns = SUMMARY_COLUMNS};
    return scan_run(&summaries, server, with_gaps.items, with_gaps.count, error);
}

static int list_ids(RunList *list, RowSet *rows, void *owner, Server *server, const Strings *ids,
                    Error *error)
{
    double as_of = timestamp_now();
    Executions executions = {0};
    if (outlines_fetch(rows, server, ids, error) < 0 ||
        summarize_gaps(rows, owner, server, ids, error) < 0 ||
        row_set_finish(&executions, owner, rows, as_of, error) < 0)
        return -1;
    LIST_EACH (execution, &executions)
        run_list_add_execution(list, *execution);
    return arena_check(&list->shared.arena, error);
}

int runs_list(RunList *list, Server *server, size_t pages, Error *error)
{
    Strings ids = {0};
    bool has_older;
    if (ids_newest(&ids, &has_older, server, pages * RUNS_PER_PAGE, error) < 0)
        return -1;
    list->has_older |= has_older;
    Shared *owner = SHARED_NEW(Shared);
    if (!owner)
        return error_no_memory(error);
    RowSet rows = {0};
    int status = list_ids(list, &rows, owner, server, &ids, error);
    row_set_free(&rows);
    shared_release(owner);
    return status;
}

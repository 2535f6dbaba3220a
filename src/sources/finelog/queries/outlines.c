#include "sources/finelog/queries/outlines.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/scan.h"
#include "sources/finelog/queries/sql.h"

typedef struct Plans {
    RowSet *rows;
    Arena *arena;
    Map found;
} Plans;

enum { PLAN_ID, PLAN_ROOT, PLAN_COORDINATOR, PLAN_TIME, PLAN_SHARDS, PLAN_STAGES, PLAN_COLUMNS };

static const char *plans_sql(Server *server, const char *filter)
{
    return arena_printf(&server->scratch,
                        "SELECT execution_id, root_job_id, coordinator_job_id, ts, input_shards, "
                        "stages_json FROM %s WHERE %s ORDER BY seq",
                        server->from[TABLE_EXECUTION], filter);
}

static void take_plan(const SqlValue *row, void *payload)
{
    Plans *plans = payload;
    ExecutionRow plan = {
        .id = sql_value_text(&row[PLAN_ID]),
        .root_job = row[PLAN_ROOT].text,
        .coordinator_job = row[PLAN_COORDINATOR].text,
        .time = row[PLAN_TIME].number,
        .input_shards = row[PLAN_SHARDS].number,
        .stages_json = row[PLAN_STAGES].text,
    };
    row_set_add_execution(plans->rows, &plan);
    map_put(plans->arena, &plans->found, arena_strdup(plans->arena, plan.id), 0);
}

/*
 * This table's key is the job, so the time in the ids bounds the scan. Earlier rows are asked for
 * only where that found none, in case a clock was wrong.
 */
static int fetch_plans(RowSet *rows, Server *server, const Strings *ids, Error *error)
{
    Arena *arena = &server->scratch;
    double earliest = timestamp_now();
    LIST_EACH (id, ids)
        earliest = fmin(earliest, execution_id_time(*id));
    const char *since = sql_time(arena, floor(earliest - SECONDS_A_DAY));
    Plans plans = {rows, arena, {0}};
    SqlScan scan = {plans_sql, take_plan, &plans, .columns = PLAN_COLUMNS,
                    .bound = arena_printf(arena, "ts >= %s", since)};
    if (scan_run(&scan, server, ids->items, ids->count, error) < 0)
        return -1;
    Strings missing = {0};
    LIST_EACH (id, ids)
        if (map_get(&plans.found, *id) == MAP_MISSING)
            LIST_PUSH(arena, &missing, *id);
    scan.bound = arena_printf(arena, "(ts < %s OR ts IS NULL)", since);
    return scan_run(&scan, server, missing.items, missing.count, error);
}

enum {
    STAGE_ID,
    STAGE_NAME,
    STAGE_STATUS,
    STAGE_TIME,
    STAGE_SEQ,
    STAGE_ELAPSED,
    STAGE_ITEMS,
    STAGE_BYTES,
    STAGE_SHARDS,
    STAGE_CPU,
    STAGE_PEAK,
    STAGE_COLUMNS,
};

static const char *stages_sql(Server *server, const char *filter)
{
    return arena_printf(&server->scratch,
                        "SELECT execution_id, stage_name, status, ts, seq, elapsed, items, "
                        "bytes_processed, total_shards, cpu_time_total, mem_peak_bytes_max "
                        "FROM %s WHERE %s ORDER BY seq",
                        server->from[TABLE_STAGE], filter);
}

static void take_stage(const SqlValue *row, void *rows)
{
    const char *id = sql_value_text(&row[STAGE_ID]);
    const char *status = row[STAGE_STATUS].text;
    StageRow stage = {
        .status = STATUS_END,
        .time = row[STAGE_TIME].number,
        .elapsed = row[STAGE_ELAPSED].number,
        .items = row[STAGE_ITEMS].number,
        .bytes = row[STAGE_BYTES].number,
        .total_shards = row[STAGE_SHARDS].number,
        .cpu = row[STAGE_CPU].number,
        .mem_peak = row[STAGE_PEAK].number,
    };
    if (!row[STAGE_NAME].text ||
        (status && (!row_status_parse(&stage.status, status) || stage.status < STATUS_END))) {
        row_set_add_note(rows, id, "stage rows without a name or a final status were left out");
        return;
    }
    if (!status)
        row_set_add_note(rows, id, "stage rows without a status are taken as END");
    row_set_add_stage(rows, id, row[STAGE_NAME].text, &stage, row[STAGE_SEQ].number);
}

int outlines_fetch(RowSet *rows, Server *server, const Strings *ids, Error *error)
{
    SqlScan stages = {stages_sql, take_stage, rows, .columns = STAGE_COLUMNS};
    if (server->from[TABLE_EXECUTION] && fetch_plans(rows, server, ids, error) < 0)
        return -1;
    return server->from[TABLE_STAGE] ? scan_run(&stages, server, ids->items, ids->count, error) : 0;
}

#include "sources/finelog/queries/schema.h"

#include "base/os/timestamp.h"

#define NO_NUMBER "CAST(NULL AS DOUBLE)"
#define NO_TEXT "CAST(NULL AS VARCHAR)"

typedef struct ColumnSpec {
    const char *name;
    const char *stand_in; /* NULL when nothing can be done without the column */
} ColumnSpec;

typedef struct TableSpec {
    const char *name;
    ColumnSpec columns[13]; /* ends with an empty one */
} TableSpec;

static const TableSpec tables[TABLE_COUNT] = {
    [TABLE_STAGE] = {"zephyr.stage",
                     {{"execution_id", NULL},
                      {"stage_name", NULL},
                      {"ts", NULL},
                      {"seq", "0"},
                      {"status", NO_TEXT},
                      {"elapsed", NO_NUMBER},
                      {"items", NO_NUMBER},
                      {"bytes_processed", NO_NUMBER},
                      {"total_shards", NO_NUMBER},
                      {"cpu_time_total", NO_NUMBER},
                      {"mem_peak_bytes_max", NO_NUMBER}}},
    [TABLE_WORKER] = {"zephyr.worker",
                      {{"execution_id", NULL},
                       {"stage_name", NULL},
                       {"shard_idx", NULL},
                       {"ts", NULL},
                       {"seq", "0"},
                       {"attempt_id", "''"},
                       {"status", NO_TEXT},
                       {"items", NO_NUMBER},
                       {"bytes_processed", NO_NUMBER},
                       {"cpu_time_total", NO_NUMBER},
                       {"mem_current_bytes", NO_NUMBER},
                       {"mem_peak_bytes", NO_NUMBER}}},
    [TABLE_EXECUTION] = {"zephyr.execution",
                         {{"execution_id", NULL},
                          {"ts", NULL},
                          {"seq", "0"},
                          {"root_job_id", "''"},
                          {"coordinator_job_id", "''"},
                          {"input_shards", NO_NUMBER},
                          {"stages_json", NO_TEXT}}},
};

static int read_description(TableSchema *schema, const TableSpec *table, const Answer *answer,
                            Error *error)
{
    for (unsigned i = 0; table->columns[i].name; i++) {
        const ColumnSpec *column = &table->columns[i];
        bool is_there = false;
        for (size_t row = 0; row < answer->rows; row++)
            is_there |= strcmp(sql_value_text(answer_row(answer, row)), column->name) == 0;
        if (!is_there && !column->stand_in)
            return error_set(error, ERROR_INPUT, "%s has no column %s", table->name, column->name);
        if (!is_there)
            schema->missing_columns |= 1U << i;
    }
    schema->exists = true;
    return 0;
}

/* Unlike the schema calls, DESCRIBE works through every release of the `finelog` command. */
static int describe(TableSchema *schema, Server *server, const TableSpec *table, Error *error)
{
    enum { DESCRIPTION_COLUMNS = 3 };
    *schema = (TableSchema){0};
    const char *sql = arena_printf(&server->scratch, "DESCRIBE \"%s\"", table->name);
    int status = server_query(server, DESCRIPTION_COLUMNS, sql, error);
    if (status == 0)
        status = read_description(schema, table, &server->answer, error);
    else if (server->answer.refusal == REFUSAL_NO_TABLE)
        status = 0;
    schema->is_known = status == 0;
    schema->described = timestamp_monotonic();
    return status;
}

static bool is_due(const TableSchema *schema, double interval)
{
    bool could_grow = !schema->exists || schema->missing_columns;
    return !schema->is_known ||
           (could_grow && timestamp_monotonic() - schema->described >= interval);
}

static const char *from_clause(Arena *arena, const TableSpec *table, unsigned missing_columns)
{
    if (!missing_columns)
        return arena_printf(arena, "\"%s\"", table->name);
    Strings selected = {0};
    for (unsigned i = 0; table->columns[i].name; i++) {
        const ColumnSpec *column = &table->columns[i];
        if (missing_columns >> i & 1)
            strings_add(arena, &selected, "%s AS %s", column->stand_in, column->name);
        else
            LIST_PUSH(arena, &selected, column->name);
    }
    return arena_printf(arena, "(SELECT %s FROM \"%s\")", strings_join(arena, &selected, ", "),
                        table->name);
}

int schema_prepare(Server *server, Error *error)
{
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        TableSchema *schema = &server->schemas[table];
        if (is_due(schema, server->transport->describe_interval) &&
            describe(schema, server, &tables[table], error) < 0)
            return -1;
        server->from[table] =
            schema->exists ? from_clause(&server->scratch, &tables[table], schema->missing_columns)
                           : NULL;
    }
    return 0;
}

/* Rows that `finelog query` printed from Zephyr's tables and the log. */
#include "base/limits.h"
#include "sources/readers/tables.h"
#include "sources/readers/zephyr_columns.h"

#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct Export {
    Reading *reading;
    Table *table;
    Layout layout;
    Error *error;
    bool failed; /* sticky, so that a row's cells can be taken one after another */
    const char *id;
    bool id_is_new;
    bool status_is_noted;
    Map stages_without_id;
} Export;

static const Cell *cell_of(const Export *export, Column column)
{
    static const Cell absent = {.text = "", .indented = ""};
    size_t at = export->layout.at[column];
    return at == COLUMN_ABSENT ? &absent : &export->table->row.cells.items[at];
}

static bool is_there(const Export *export, Column column)
{
    return !export->failed && export->layout.at[column] != COLUMN_ABSENT;
}

static void refuse(Export *export, Column column, const char *cause)
{
    if (!export->failed)
        table_error(export->table, export->error, "%s %s",
                    export->table->titles.items[export->layout.at[column]], cause);
    export->failed = true;
}

static const char *take_text(Export *export, Column column)
{
    const Cell *cell = cell_of(export, column);
    return cell->is_typed ? arena_strdup(export->reading->arena, number_exact(cell->number).text)
                          : cell->text;
}

static const char *take_required(Export *export, Column column)
{
    const char *text = take_text(export, column);
    if (!*text)
        refuse(export, column, "is empty");
    return text;
}

static double take_number(Export *export, Column column)
{
    double value = NAN;
    bool is_count = column != COLUMN_CPU && column != COLUMN_ELAPSED;
    if (is_there(export, column) &&
        table_number(&value, export->table, export->layout.at[column], is_count, export->error))
        export->failed = true;
    if (value < 0)
        refuse(export, column, "is negative");
    return value;
}

static double take_time(Export *export)
{
    double time = NAN;
    double near = export->id ? execution_id_time(export->id) : NAN;
    if (is_there(export, COLUMN_TS) &&
        table_time(&time, export->table, export->layout.at[COLUMN_TS], near, export->error))
        export->failed = true;
    return time;
}

static RowStatus take_status(Export *export)
{
    const Cell *cell = cell_of(export, COLUMN_STATUS);
    for (RowStatus status = STATUS_START; status <= STATUS_FAILED; status++)
        if (strcasecmp(cell->text, row_status_name(status)) == 0)
            return status;
    if (cell_kind(cell) != CELL_MISSING)
        refuse(export, COLUMN_STATUS,
               arena_printf(export->reading->arena, "'%.60s' is not START, RUNNING, END or FAILED",
                            cell->text));
    else if (!export->status_is_noted)
        row_set_add_note(export->reading->rows, export->id,
                         "rows without a status were taken as END");
    export->status_is_noted = true;
    return STATUS_END;
}

/* Without the column, the file is one execution. */
static void take_id(Export *export)
{
    const Reading *reading = export->reading;
    const char *id = is_there(export, COLUMN_EXECUTION_ID)
                         ? take_required(export, COLUMN_EXECUTION_ID)
                         : reading->path;
    export->id_is_new = !export->id || strcmp(id, export->id) != 0;
    if (export->id_is_new) {
        export->id = arena_strdup(reading->arena, id);
        export->status_is_noted = false;
    }
}

static void add_execution(Export *export, double time)
{
    ExecutionRow row = {.id = export->id,
                        .root_job = take_text(export, COLUMN_ROOT_JOB),
                        .coordinator_job = take_text(export, COLUMN_COORDINATOR_JOB),
                        .stages_json = take_text(export, COLUMN_STAGES_JSON),
                        .input_shards = take_number(export, COLUMN_INPUT_SHARDS),
                        .time = time};
    bool says_something = *row.root_job || *row.coordinator_job || *row.stages_json;
    row.stages_json = *row.stages_json ? row.stages_json : NULL;
    if (!export->failed && (says_something || export->layout.kind == ROWS_EXECUTION))
        row_set_add_execution(export->reading->rows, &row);
}

static void check_is_one_execution(Export *export, const char *stage)
{
    Arena *arena = export->reading->arena;
    if (map_get(&export->stages_without_id, stage) != MAP_MISSING)
        refuse(export, COLUMN_STAGE_NAME,
               "repeats, and no execution_id column tells the runs apart");
    map_put(arena, &export->stages_without_id, arena_strdup(arena, stage), 0);
}

static void add_stage(Export *export)
{
    const char *stage = take_required(export, COLUMN_STAGE_NAME);
    StageRow row = {.status = take_status(export)};
    row.time = take_time(export);
    row.elapsed = take_number(export, COLUMN_ELAPSED);
    row.items = take_number(export, COLUMN_ITEMS);
    row.bytes = take_number(export, COLUMN_BYTES);
    row.total_shards = take_number(export, COLUMN_TOTAL_SHARDS);
    row.cpu = take_number(export, COLUMN_CPU);
    row.mem_peak = take_number(export, COLUMN_MEM_PEAK_MAX);
    double seq = take_number(export, COLUMN_SEQ);
    if (row.status == STATUS_START || row.status == STATUS_RUNNING)
        refuse(export, COLUMN_STATUS, "is that of a worker row, but there is no shard_idx column");
    if (row.total_shards > LIMIT_SHARD_INDEX)
        refuse(export, COLUMN_TOTAL_SHARDS, "is past the limit of 10,000,000");
    if (!is_there(export, COLUMN_EXECUTION_ID))
        check_is_one_execution(export, stage);
    if (!export->failed)
        row_set_add_stage(export->reading->rows, export->id, stage, &row, seq);
}

static void add_worker(Export *export, double shard)
{
    const char *stage = take_required(export, COLUMN_STAGE_NAME);
    WorkerRow row = {.attempt_id = take_text(export, COLUMN_ATTEMPT_ID),
                     .status = take_status(export)};
    row.time = take_time(export);
    row.seq = take_number(export, COLUMN_SEQ);
    row.cpu = take_number(export, COLUMN_CPU);
    row.items = take_number(export, COLUMN_ITEMS);
    row.bytes = take_number(export, COLUMN_BYTES);
    row.mem_current = take_number(export, COLUMN_MEM_CURRENT);
    row.mem_peak = take_number(export, COLUMN_MEM_PEAK);
    if (shard != floor(shard) || shard >= LIMIT_SHARD_INDEX)
        refuse(export, COLUMN_SHARD, "must be a whole number below 10,000,000");
    if (export->failed)
        return;
    row.shard = (int)shard;
    row_set_add_worker(export->reading->rows, export->id, stage, &row);
}

static LogLevel take_level(Export *export)
{
    static const char *const names[] = {"unknown", "debug", "info", "warn", "error", "critical"};
    const Cell *cell = cell_of(export, COLUMN_LEVEL);
    double number = cell_kind(cell) == CELL_NUMBER ? take_number(export, COLUMN_LEVEL) : NAN;
    for (LogLevel level = LOG_UNKNOWN; level <= LOG_CRITICAL; level++)
        if (number == (double)level || strcasestr(cell->text, names[level]))
            return level;
    return LOG_UNKNOWN;
}

static void add_log(Export *export)
{
    const Cell *data = cell_of(export, COLUMN_DATA);
    const char *id = take_text(export, COLUMN_EXECUTION_ID);
    LogLine line = {.key = take_text(export, COLUMN_KEY),
                    .text = data->is_typed ? take_text(export, COLUMN_DATA) : data->indented};
    line.level = take_level(export);
    line.time = is_there(export, COLUMN_EPOCH_MS) ? take_number(export, COLUMN_EPOCH_MS) / 1000
                                                  : take_time(export);
    if (!export->failed)
        row_set_add_log(export->reading->rows, *id ? id : NULL, &line);
}

static void add_row(Export *export)
{
    RowKind kind = export->layout.kind;
    export->reading->row_count++;
    if (kind == ROWS_LOG) {
        add_log(export);
        return;
    }
    take_id(export);
    if (kind == ROWS_EXECUTION) {
        add_execution(export, take_time(export));
        return;
    }
    /* In a union of the two tables, stage rows have no shard. */
    double shard = take_number(export, COLUMN_SHARD);
    if (kind == ROWS_STAGE || (isnan(shard) && is_there(export, COLUMN_MEM_PEAK_MAX)))
        add_stage(export);
    else
        add_worker(export, shard);
    if (export->id_is_new)
        add_execution(export, NAN);
}

/* Files in a folder add up, so rows that cannot be told from another file's must stay out. */
static const char *fault_of(const Export *export)
{
    const Layout *layout = &export->layout;
    if (layout->kind == ROWS_SHUFFLE)
        return "it holds zephyr.shuffle rows, which abscope does not use";
    if (layout->kind == ROWS_UNUSABLE)
        return layout->fault;
    if (layout->kind != ROWS_LOG && layout->at[COLUMN_EXECUTION_ID] == COLUMN_ABSENT &&
        export->reading->path_in_tree)
        return "its rows have no execution_id column";
    return export->reading->rows ? NULL : "it holds Zephyr's rows";
}

int zephyr_read(Reading *reading, Table *table, Error *error)
{
    Export export = {.reading = reading, .table = table, .error = error};
    const char *fault = NULL;
    const char *first_fault = NULL;
    int result = table->rows > 0;
    reading->is_harmless = table->rows == 0;
    for (; result > 0; result = table_next(table, error)) {
        if (table->rows == 1) {
            export.layout = zephyr_layout(&table->names);
            fault = fault_of(&export);
            first_fault = first_fault ? first_fault : fault;
            reading->is_harmless |= export.layout.kind == ROWS_SHUFFLE;
        }
        if (!fault)
            add_row(&export);
        if (export.failed)
            return -1;
    }
    if (first_fault && reading->row_count > 0)
        reading_note(reading, "a part of it was left out: %s", first_fault);
    reading_pass_over(reading, "%s", first_fault ? first_fault : "it holds no rows");
    return result;
}

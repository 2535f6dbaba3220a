#include "model/pending.h"

static PendingExecution *find_execution(RowSet *rows, const char *id)
{
    size_t position = map_get(&rows->by_id, id);
    if (position != MAP_MISSING)
        return rows->executions.items[position];
    PendingExecution *execution = ARENA_NEW(&rows->arena, PendingExecution, 1);
    if (!execution || !LIST_PUSH(&rows->arena, &rows->executions, execution))
        return NULL;
    execution->row = (ExecutionRow){.id = arena_strdup(&rows->arena, id), .time = NAN};
    map_put(&rows->arena, &rows->by_id, execution->row.id, rows->executions.count - 1);
    return execution;
}

static PendingStage *find_stage(RowSet *rows, const char *id, const char *name)
{
    PendingExecution *execution = find_execution(rows, id);
    if (!execution)
        return NULL;
    size_t position = map_get(&execution->by_name, name);
    if (position != MAP_MISSING)
        return &execution->stages.items[position];
    PendingStage stage = {.stage.name = arena_strdup(&rows->arena, name)};
    if (!LIST_PUSH(&rows->arena, &execution->stages, stage))
        return NULL;
    map_put(&rows->arena, &execution->by_name, stage.stage.name, execution->stages.count - 1);
    return LIST_LAST(&execution->stages);
}

void row_set_add_stage(RowSet *rows, const char *id, const char *stage, const StageRow *row,
                       double seq)
{
    PendingStage *pending = find_stage(rows, id, stage);
    if (!pending)
        return;
    if (pending->stage.has_row) {
        pending->stage.repeated_rows++;
        int order = compare_figures(row->time, pending->stage.row.time);
        if ((order ? order : compare_figures(seq, pending->seq)) < 0)
            return;
    }
    pending->stage.has_row = true;
    pending->stage.row = *row;
    pending->seq = seq;
}

void row_set_add_worker(RowSet *rows, const char *id, const char *stage, const WorkerRow *row)
{
    PendingStage *pending = find_stage(rows, id, stage);
    if (!pending)
        return;
    PendingWorker worker = {*row, pending->workers.count};
    worker.row.attempt_id = row->attempt_id ? arena_strdup(&rows->arena, row->attempt_id) : "";
    LIST_PUSH(&rows->arena, &pending->workers, worker);
}

void row_set_add_attempt(RowSet *rows, const char *id, const char *stage, const Attempt *attempt)
{
    PendingStage *pending = find_stage(rows, id, stage);
    if (pending)
        LIST_PUSH(&rows->arena, &pending->stage.attempts, *attempt);
}

static void take_text(Arena *arena, const char **kept, const char *text)
{
    if (text && *text)
        *kept = arena_strdup(arena, text);
}

void row_set_add_execution(RowSet *rows, const ExecutionRow *row)
{
    PendingExecution *pending = find_execution(rows, row->id);
    if (!pending)
        return;
    take_text(&rows->arena, &pending->row.root_job, row->root_job);
    take_text(&rows->arena, &pending->row.coordinator_job, row->coordinator_job);
    take_text(&rows->arena, &pending->row.stages_json, row->stages_json);
    pending->row.input_shards = fmax(pending->row.input_shards, row->input_shards);
    pending->row.time = fmin(pending->row.time, row->time);
}

void row_set_add_log(RowSet *rows, const char *id, const LogLine *line)
{
    PendingExecution *pending = id ? find_execution(rows, id) : NULL;
    LogLines *lines = pending ? &pending->logs : &rows->logs;
    LIST_PUSH(&rows->arena, lines, log_line_copy(&rows->arena, line));
}

void row_set_add_note(RowSet *rows, const char *id, const char *note)
{
    PendingExecution *pending = find_execution(rows, id);
    if (pending)
        strings_add(&rows->arena, &pending->notes, "%s", note);
}

void row_set_free(RowSet *rows)
{
    arena_free(&rows->arena);
    *rows = (RowSet){0};
}

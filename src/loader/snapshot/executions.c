#include "loader/snapshot/executions.h"

#include "base/limits.h"

#include <math.h>

enum { ATTEMPT_FIELDS = 9, SAMPLE_FIELDS = 3 };

static void write_numbers(JsonWriter *json, double *numbers, size_t count)
{
    json_write_doubles(json, NULL, &(Doubles){.items = numbers, .count = count});
}

static void write_stage_row(JsonWriter *json, const StageRow *row)
{
    json_begin_object(json, "row");
    json_write_string(json, "status", row_status_name(row->status));
    json_write_number(json, "time", row->time);
    json_write_number(json, "elapsed", row->elapsed);
    json_write_number(json, "items", row->items);
    json_write_number(json, "bytes", row->bytes);
    json_write_number(json, "total_shards", row->total_shards);
    json_write_number(json, "cpu", row->cpu);
    json_write_number(json, "mem_peak", row->mem_peak);
    json_end_object(json);
}

static void write_stage(JsonWriter *json, const Stage *stage)
{
    json_begin_object(json, NULL);
    json_write_string(json, "name", stage->name);
    if (stage->has_row)
        write_stage_row(json, &stage->row);
    json_write_number(json, "repeated_rows", (double)stage->repeated_rows);
    json_begin_array(json, "attempts");
    LIST_EACH (a, &stage->attempts) {
        double fields[] = {a->shard, a->status, a->started,  a->updated, a->cpu,
                           a->items, a->bytes,  a->mem_last, a->mem_peak};
        write_numbers(json, fields, COUNT_OF(fields));
    }
    json_end_array(json);
    json_begin_array(json, "memory");
    LIST_EACH (sample, &stage->samples) {
        double fields[] = {sample->shard, sample->time, sample->bytes};
        write_numbers(json, fields, COUNT_OF(fields));
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_logs(JsonWriter *json, const LogLines *logs)
{
    json_begin_array(json, "logs");
    LIST_EACH (line, logs) {
        json_begin_object(json, NULL);
        json_write_number(json, "time", line->time);
        json_write_number(json, "level", line->level);
        json_write_string(json, "key", line->key);
        json_write_string(json, "text", line->text);
        json_end_object(json);
    }
    json_end_array(json);
}

void snapshot_write_execution(JsonWriter *json, const Execution *execution)
{
    json_begin_object(json, NULL);
    json_write_string(json, "id", execution->id);
    json_write_string(json, "root_job", execution->root_job);
    json_write_string(json, "coordinator_job", execution->coordinator_job);
    json_write_number(json, "input_shards", execution->input_shards);
    json_write_number(json, "started", execution->started);
    json_write_number(json, "updated", execution->updated);
    json_write_number(json, "as_of", execution->as_of);
    json_write_strings(json, "plan", &execution->plan);
    json_write_strings(json, "notes", &execution->notes);
    json_begin_array(json, "stages");
    LIST_EACH (stage, &execution->stages)
        write_stage(json, stage);
    json_end_array(json);
    write_logs(json, &execution->logs);
    json_end_object(json);
}

/* A row of numbers whose first is a shard; shards come in order. */
static const double *read_fields(Decoder *decoder, const cJSON *item, size_t count, int *shard,
                                 const char *key)
{
    Doubles fields = {0};
    bool is_whole = json_numbers(&fields, &decoder->scratch, item) && fields.count == count;
    decoder_expect(decoder, is_whole && fields.items[0] >= *shard, key);
    if (!is_whole)
        return NULL;
    *shard = (int)decoder_to_count(decoder, fields.items[0], LIMIT_SHARD_INDEX, key);
    for (size_t i = 0; i < count; i++)
        decoder_expect(decoder, !isinf(fields.items[i]), key);
    return decoder->failed ? NULL : fields.items;
}

static void read_shards(Decoder *decoder, Arena *arena, Stage *stage, const cJSON *object)
{
    int shard = 0;
    EACH_ELEMENT (item, decoder, object, "attempts") {
        const double *f = read_fields(decoder, item, ATTEMPT_FIELDS, &shard, "attempts");
        if (!f)
            return;
        RowStatus status = (RowStatus)decoder_to_count(decoder, f[1], STATUS_FAILED, "attempts");
        LIST_PUSH(arena, &stage->attempts,
                  (Attempt){shard, status, f[2], f[3], f[4], f[5], f[6], f[7], f[8]});
    }
    shard = 0;
    EACH_ELEMENT (item, decoder, object, "memory") {
        const double *f = read_fields(decoder, item, SAMPLE_FIELDS, &shard, "memory");
        if (f)
            LIST_PUSH(arena, &stage->samples, (MemorySample){shard, f[1], f[2]});
    }
}

static StageRow read_stage_row(Decoder *decoder, const cJSON *object)
{
    StageRow row = {.time = decode_figure(decoder, object, "time"),
                    .elapsed = decode_figure(decoder, object, "elapsed"),
                    .items = decode_figure(decoder, object, "items"),
                    .bytes = decode_figure(decoder, object, "bytes"),
                    .total_shards = decode_figure(decoder, object, "total_shards"),
                    .cpu = decode_figure(decoder, object, "cpu"),
                    .mem_peak = decode_figure(decoder, object, "mem_peak")};
    const char *status = decode_text(decoder, &decoder->scratch, object, "status");
    decoder_expect(decoder, row_status_parse(&row.status, status), "status");
    return row;
}

static void read_stage(Decoder *decoder, Execution *execution, const cJSON *object)
{
    Arena *arena = &execution->shared.arena;
    const cJSON *row = json_get(object, "row");
    Stage stage = {.name = decode_text(decoder, arena, object, "name"),
                   .has_row = row,
                   .repeated_rows = decode_count(decoder, object, "repeated_rows", LARGEST_COUNT)};
    if (row)
        stage.row = read_stage_row(decoder, row);
    read_shards(decoder, arena, &stage, object);
    decoder_expect(decoder, stage.has_row || stage.attempts.count > 0, "row");
    decoder_expect(decoder, !execution_stage(execution, stage.name), "name");
    LIST_PUSH(arena, &execution->stages, stage);
}

const Execution *snapshot_read_execution(Decoder *decoder, const cJSON *object)
{
    Execution *execution = shared_new_held(decoder->evidence, sizeof *execution);
    if (!execution)
        return NULL;
    Arena *arena = &execution->shared.arena;
    execution_set_id(execution, decode_text(decoder, &decoder->scratch, object, "id"));
    decoder_enter(decoder, "execution", execution->id);
    execution->is_saved = true;
    execution->root_job = decode_text(decoder, arena, object, "root_job");
    execution->coordinator_job = decode_text(decoder, arena, object, "coordinator_job");
    execution->input_shards = decode_figure(decoder, object, "input_shards");
    execution->started = decode_figure(decoder, object, "started");
    execution->updated = decode_figure(decoder, object, "updated");
    execution->as_of = decode_figure(decoder, object, "as_of");
    execution->plan = decode_texts(decoder, arena, object, "plan");
    execution->notes = decode_texts(decoder, arena, object, "notes");
    EACH_ELEMENT (stage, decoder, object, "stages")
        read_stage(decoder, execution, stage);
    EACH_ELEMENT (item, decoder, object, "logs") {
        LogLine line = {decode_figure(decoder, item, "time"),
                        (LogLevel)decode_count(decoder, item, "level", LOG_CRITICAL),
                        decode_text(decoder, arena, item, "key"),
                        decode_text(decoder, arena, item, "text")};
        LIST_PUSH(arena, &execution->logs, line);
    }
    decoder->scratch.failed |= arena->failed;
    return execution;
}

#include "loader/snapshot/snapshot.h"

#include "base/json/writer.h"
#include "base/limits.h"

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

static void write_execution(JsonWriter *json, const Execution *execution)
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

static void write_series(JsonWriter *json, const Series *series)
{
    json_begin_object(json, NULL);
    json_write_string(json, "metric", series->metric);
    json_begin_object(json, "dimensions");
    LIST_EACH (dimension, &series->dimensions)
        json_write_string(json, dimension->key, dimension->value);
    json_end_object(json);
    json_write_string(json, "unit", series->unit);
    json_write_string(json, "better", direction_name(series->better));
    json_write_bool(json, "context", series->is_context);
    json_write_bool(json, "exact", series->is_exact);
    json_write_number(json, "parts", (double)series->parts);
    json_write_number(json, "non_finite", (double)series->non_finite);
    json_write_strings(json, "notes", &series->notes);
    if (series->moments.count > 0) {
        json_begin_object(json, "summary");
        json_write_number(json, "count", series->moments.count);
        json_write_number(json, "mean", series->moments.mean);
        json_write_number(json, "deviation", series->moments.deviation);
        json_end_object(json);
    }
    json_write_doubles(json, "values", &series->values);
    json_end_object(json);
}

static void write_series_set(JsonWriter *json, const SeriesSet *set)
{
    json_write_bool(json, "from_metrics_json", set->from_metrics_json);
    json_write_strings(json, "series_notes", &set->notes);
    json_begin_array(json, "series");
    LIST_EACH (series, &set->series)
        write_series(json, series);
    json_end_array(json);
}

static void write_arm(JsonWriter *json, const Arm *arm)
{
    json_begin_object(json, NULL);
    json_write_string(json, "name", arm->name);
    json_write_string(json, "spec", arm->spec);
    json_write_strings(json, "notes", &arm->notes);
    json_begin_array(json, "trials");
    LIST_EACH (trial, &arm->trials) {
        json_begin_array(json, NULL);
        LIST_EACH (execution, &trial->executions)
            write_execution(json, *execution);
        json_end_array(json);
    }
    json_end_array(json);
    if (arm->series)
        write_series_set(json, arm->series);
    json_end_object(json);
}

/* Defaults too, so that a later release's defaults cannot change the result. */
static void write_settings(JsonWriter *json, const Settings *settings)
{
    Arena scratch = {0};
    Assignments all = settings_all(&scratch, settings);
    json_begin_array(json, "settings");
    LIST_EACH (assignment, &all) {
        json_begin_object(json, NULL);
        json_write_string(json, "name", assignment->name);
        json_write_string(json, "value", assignment->value);
        json_end_object(json);
    }
    json_end_array(json);
    json->out->failed |= scratch.failed;
    arena_free(&scratch);
}

static void write_marks(JsonWriter *json, const Marks *marks)
{
    json_begin_array(json, "marks");
    if (marks) {
        LIST_EACH (mark, &marks->all) {
            json_begin_object(json, NULL);
            json_write_string(json, "treatment", mark->treatment);
            json_write_string(json, "row", mark->row);
            json_write_bool(json, "seen", mark->seen);
            json_write_string(json, "note", mark->note);
            json_end_object(json);
        }
    }
    json_end_array(json);
}

int snapshot_write(Buffer *out, const Evidence *evidence, const Settings *settings,
                   const Marks *marks, Error *error)
{
    JsonWriter json = {.out = out, .indented_levels = 4};
    json_begin_object(&json, NULL);
    json_write_string(&json, "format", SNAPSHOT_FORMAT);
    json_write_number(&json, "version", SNAPSHOT_VERSION);
    json_write_number(&json, "as_of", evidence->as_of);
    write_settings(&json, settings);
    write_marks(&json, marks);
    json_begin_array(&json, "arms");
    LIST_EACH (arm, &evidence->arms)
        write_arm(&json, arm);
    json_end_array(&json);
    json_end_object(&json);
    buffer_putc(out, '\n');
    if (out->length > LIMIT_FILE_BYTES)
        return error_set(error, ERROR_TOO_LARGE,
                         "the snapshot would pass the limit of %zu MiB, and could not be opened",
                         LIMIT_FILE_BYTES / MEBIBYTE);
    return buffer_check(out, error);
}

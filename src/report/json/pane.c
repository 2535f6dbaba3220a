#include "report/json/json.h"

#include "base/os/timestamp.h"

#include <math.h>

void json_write_record(JsonWriter *json, const Record *record)
{
    for (const Value *value = record->values; value < record->values + record->count; value++) {
        if (value->kind == VALUE_NUMBER)
            json_write_number(json, value->key, value->number);
        else if (value->kind == VALUE_TEXT)
            json_write_string(json, value->key, value->text);
        else if (value->kind == VALUE_BOOL)
            json_write_bool(json, value->key, value->number != 0);
        else
            json_write_strings(json, value->key, value->texts);
    }
}

void json_write_log(JsonWriter *json, const char *key, const LogLines *logs)
{
    json_begin_array(json, key);
    LIST_EACH (line, logs) {
        json_begin_object(json, NULL);
        json_write_string(json, "time", isnan(line->time) ? NULL : timestamp_iso(line->time).text);
        json_write_string(json, "key", line->key);
        json_write_string(json, "text", line->text);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_write_table(JsonWriter *json, const char *key, const Table *table)
{
    Arena scratch = {0};
    json_begin_array(json, key);
    for (size_t row = 0; row < table->rows.count; row++) {
        Record record;
        record.count = 0;
        record_cells(&record, &scratch, table, row);
        json_begin_object(json, NULL);
        json_write_record(json, &record);
        json_end_object(json);
    }
    json_end_array(json);
    json->out->failed = json->out->failed || scratch.failed;
    arena_free(&scratch);
}

static void write_chart(JsonWriter *json, const Chart *chart)
{
    static const char *const kinds[] = {"histogram", "box", "line", "interval"};
    json_write_string(json, "chart", kinds[chart->kind]);
    json_write_string(json, "unit", chart->unit);
    json_write_number(json, "marker", chart->marker);
    json_write_string(json, "marker_label", isnan(chart->marker) ? NULL : chart->marker_label);
    json_begin_array(json, "traces");
    LIST_EACH (trace, &chart->traces) {
        json_begin_object(json, NULL);
        json_write_string(json, "label", trace->label);
        json_write_number(json, "count", (double)trace->summary.count);
        if (chart->kind == CHART_LINE)
            json_write_doubles(json, "x", &trace->x);
        json_write_doubles(json, "y", &trace->y);
        json_end_object(json);
    }
    json_end_array(json);
}

void json_write_pane(JsonWriter *json, const char *key, const Pane *pane)
{
    json_begin_object(json, key);
    json_write_string(json, "title", pane->title);
    json_begin_array(json, "blocks");
    LIST_EACH (block, &pane->blocks) {
        json_begin_object(json, NULL);
        json_write_string(json, "title", block->title);
        if (block->kind == BLOCK_TEXT)
            json_write_string(json, "text", block->text);
        else if (block->kind == BLOCK_TABLE)
            json_write_table(json, "rows", block->table);
        else if (block->kind == BLOCK_CHART)
            write_chart(json, &block->chart);
        else
            json_write_log(json, "log", &block->logs);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

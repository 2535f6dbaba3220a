#include "report/json/parts.h"

#include <math.h>

void json_write_value(JsonWriter *json, const char *key, Value value)
{
    if (value.kind == VALUE_OBJECT) {
        json_begin_object(json, key);
        json_write_values(json, &value.members);
        json_end_object(json);
    } else if (value.kind == VALUE_LIST) {
        json_begin_array(json, key);
        json_write_values(json, &value.members);
        json_end_array(json);
    } else if (value.kind == VALUE_NUMBER) {
        json_write_number(json, key, value.number);
    } else if (value.kind == VALUE_FLAG) {
        json_write_bool(json, key, value.number != 0);
    } else {
        json_write_string(json, key, value.text);
    }
}

void json_write_values(JsonWriter *json, const Values *values)
{
    LIST_EACH (value, values)
        json_write_value(json, value->key, *value);
}

/* Frees the value's memory at once, so that a long table takes no more than one row does. */
static void write_and_free(JsonWriter *json, const char *key, Value value, Arena *scratch)
{
    json_write_value(json, key, value);
    json->out->failed |= scratch->failed;
    arena_free(scratch);
}

void json_write_rows(JsonWriter *json, const char *key, const Table *table)
{
    json_begin_array(json, key);
    for (size_t i = 0; table && i < table->rows.count; i++) {
        const Row *row = &table->rows.items[i];
        Arena scratch = {0};
        if (row->tier == TIER_ITEM)
            write_and_free(json, NULL, row_object(table_place(table, row, NULL, &scratch)),
                           &scratch);
    }
    json_end_array(json);
}

void json_write_cells(JsonWriter *json, const char *key, const Table *table)
{
    json_begin_array(json, key);
    for (size_t row = 0; row < table->rows.count; row++) {
        Arena scratch = {0};
        Values cells = {0};
        table_cell_values(&cells, &scratch, table, row);
        write_and_free(json, NULL, value_object(cells), &scratch);
    }
    json_end_array(json);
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
        Arena scratch = {0};
        json_begin_object(json, NULL);
        json_write_string(json, "title", block->title);
        if (block->kind == BLOCK_TEXT)
            json_write_string(json, "text", block->text);
        else if (block->kind == BLOCK_TABLE)
            json_write_cells(json, "rows", block->table);
        else if (block->kind == BLOCK_CHART)
            write_chart(json, &block->chart);
        else
            write_and_free(json, "log", value_log(&scratch, &block->logs), &scratch);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

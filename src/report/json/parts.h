/* Values, tables and panes as JSON. */
#pragma once

#include "base/json/writer.h"
#include "view/panes/pane.h"

void json_write_value(JsonWriter *json, const char *key, Value value);
/* Writes each value under its key, into the object or array that is open. */
void json_write_values(JsonWriter *json, const Values *values);
/* An object for each item, with all its fields. `table` may be NULL, which gives an empty array. */
void json_write_rows(JsonWriter *json, const char *key, const Table *table);
/* An object for each row, with what its cells show. */
void json_write_cells(JsonWriter *json, const char *key, const Table *table);
void json_write_pane(JsonWriter *json, const char *key, const Pane *pane);

/* The parts of the JSON writer that its files share. */
#pragma once

#include "base/json/writer.h"
#include "report/record.h"
#include "view/panes/pane.h"

/* Writes the values as members of the open object. */
void json_write_record(JsonWriter *json, const Record *record);
void json_write_settings(JsonWriter *json, Arena *arena, const Settings *settings);
void json_write_log(JsonWriter *json, const char *key, const LogLines *logs);
/* An array with an object for each row. */
void json_write_table(JsonWriter *json, const char *key, const Table *table);
void json_write_pane(JsonWriter *json, const char *key, const Pane *pane);

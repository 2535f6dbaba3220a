/* Streams valid JSON at full precision; cJSON's printer loses digits and needs a whole tree. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"

typedef struct JsonWriter {
    Buffer *out;
    size_t indented_levels; /* deeper values stay on one line */
    size_t depth;
    bool needs_comma;
} JsonWriter;

/* `key` is NULL inside an array and at the top. */
void json_begin_object(JsonWriter *writer, const char *key);
void json_end_object(JsonWriter *writer);
void json_begin_array(JsonWriter *writer, const char *key);
void json_end_array(JsonWriter *writer);
void json_write_string(JsonWriter *writer, const char *key, const char *text); /* NULL is null */
void json_write_number(JsonWriter *writer, const char *key, double value);     /* NAN is null */
void json_write_bool(JsonWriter *writer, const char *key, bool value);
void json_write_strings(JsonWriter *writer, const char *key, const Strings *strings);
void json_write_doubles(JsonWriter *writer, const char *key, const Doubles *values);

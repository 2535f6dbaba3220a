/* Reading JSON with cJSON, made safe for the files that people really have. */
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Parses one document; the caller frees it with cJSON_Delete. Bare NaN and Infinity, in any
 * spelling, become null. An error gives the line, column and cause, but no file name.
 */
int json_parse(cJSON **out, const char *text, size_t length, Error *error);

/* These accept a NULL object, and match keys by case. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_get_string(const cJSON *object, const char *key); /* NULL when absent */
double json_get_number(const cJSON *object, const char *key);
/* A finite number, or a string that holds one; otherwise NAN. */
double json_number(const cJSON *item);

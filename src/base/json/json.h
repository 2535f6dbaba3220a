/* Reading JSON with cJSON, made safe for the files that people really have. */
#pragma once

#include "base/memory/list.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Parses one document; the caller frees it with cJSON_Delete. Bare NaN and Infinity, in any
 * spelling, become null. An error gives the line, column and cause, but no file name.
 */
int json_parse(cJSON **out, const char *text, size_t length, Error *error);

/*
 * The same, but an array that holds only numbers and nulls is packed into `arena`: ten times
 * smaller and faster. It has no children, so read it with json_numbers. With a NULL arena nothing
 * is packed. Parsing starts at `*offset`. With `is_last`, nothing may follow the value; otherwise
 * `*offset` moves past it.
 */
int json_parse_packed(cJSON **out, Arena *arena, const char *text, size_t length, size_t *offset,
                      bool is_last, Error *error);

/*
 * An array's numbers, which live in `arena` or where they were packed; null is NAN. A lone number
 * is a list of one. Do not grow it. False when anything is neither a number nor a string that holds
 * one.
 */
bool json_numbers(Doubles *out, Arena *arena, const cJSON *item);

/* Whether a NAN of a packed list was written as NaN or Infinity, rather than as null. */
bool json_was_non_finite(double value);

/* These accept a NULL object, and match keys by case. */
const cJSON *json_get(const cJSON *object, const char *key);
const char *json_get_string(const cJSON *object, const char *key); /* NULL when absent */
double json_get_number(const cJSON *object, const char *key);
/* A finite number, or a string that holds one; otherwise NAN. */
double json_number(const cJSON *item);

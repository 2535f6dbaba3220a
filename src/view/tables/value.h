/* What a field holds, at full precision. JSON, CSV and the C API all read these, so they agree. */
#pragma once

#include "model/execution.h"
#include "model/series.h"

typedef enum ValueKind {
    VALUE_UNKNOWN,
    VALUE_NUMBER,
    VALUE_FLAG,
    VALUE_TEXT,
    VALUE_LIST,
    VALUE_OBJECT,
} ValueKind;

typedef struct Value Value;
typedef LIST(Value) Values;

struct Value {
    const char *key; /* NULL unless it is a member of an object */
    ValueKind kind;
    double number;    /* 0 or 1 for a flag, and NAN for the kinds that have none */
    const char *text; /* NULL for every other kind */
    Values members;   /* of a list or an object */
};

/* A number that is not finite, and a text that is NULL, give an unknown value. */
Value value_number(double number);
Value value_text(const char *text);
Value value_flag(bool flag);
Value value_list(Values members);
Value value_object(Values members);
Value value_texts(Arena *arena, const Strings *texts);
Value value_numbers(Arena *arena, const Doubles *numbers);
Value value_time(Arena *arena, double time);
Value value_dimensions(Arena *arena, const Dimensions *dimensions);
Value value_log(Arena *arena, const LogLines *logs);

void values_add(Arena *arena, Values *values, const char *key, Value value);

/* The value on one line: "0.25", "true", "one · two" or "size=4MB input=logs". Unknown is "". */
const char *value_line(Arena *arena, const Value *value);
/* The member at a path such as "dimensions.size" or "notes.0", or NULL. */
const Value *value_at(const Value *value, const char *path);

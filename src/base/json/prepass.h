/* Rewrites one JSON value into text that cJSON can parse within our limits. */
#pragma once

#include "base/memory/buffer.h"

/* An array of numbers that was left empty in the text. */
typedef struct PackedArray {
    size_t ordinal; /* among all the arrays, in the order that they open */
    size_t count;
} PackedArray;

typedef struct JsonPrepass {
    const char *at; /* in: the value's start; out: its end, or the fault */
    const char *end;
    bool packs;
    size_t stop_at; /* stops where `text` reaches this length, to trace a fault back; or SIZE_MAX */
    Buffer text;
    Buffer numbers; /* doubles */
    Buffer arrays;  /* PackedArray */
} JsonPrepass;

/* Grammar is left to cJSON. An error gives the cause alone. */
int json_prepass(JsonPrepass *pass, Error *error);
void json_prepass_free(JsonPrepass *pass);

static inline const char *json_skip_space(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

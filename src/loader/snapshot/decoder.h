/* Takes checked values out of a snapshot's JSON, since a snapshot may come from anyone. */
#pragma once

#include "base/json/json.h"
#include "model/evidence.h"

#define LARGEST_COUNT 1e15

/* The first fault sticks, and decoding goes on with harmless values. */
typedef struct Decoder {
    Arena scratch;
    Evidence *evidence; /* holds what is decoded */
    int version;
    const char *place;
    Error *error;
    bool failed;
} Decoder;

/* Unless `holds`, the snapshot is damaged at `key`. */
void decoder_expect(Decoder *decoder, bool holds, const char *key);
/* Names the place for the faults that follow: "series latency". */
void decoder_enter(Decoder *decoder, const char *kind, const char *name);
size_t decoder_to_count(Decoder *decoder, double value, double largest, const char *key);

const char *decode_text(Decoder *decoder, Arena *arena, const cJSON *object, const char *key);
Strings decode_texts(Decoder *decoder, Arena *arena, const cJSON *object, const char *key);
/* A number, or NAN for null. */
double decode_figure(Decoder *decoder, const cJSON *object, const char *key);
size_t decode_count(Decoder *decoder, const cJSON *object, const char *key, double largest);
/* An array's first element. An array of numbers, which is packed and has none, is refused. */
const cJSON *decode_first(Decoder *decoder, const cJSON *array, const char *key);

#define EACH_ELEMENT(element, decoder, object, key)                                                \
    for (const cJSON *(element) = decode_first(decoder, json_get(object, key), key);               \
         (element) && !(decoder)->failed; (element) = (element)->next)

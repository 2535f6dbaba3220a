#include "loader/snapshot/decoder.h"

#include <math.h>

void decoder_expect(Decoder *decoder, bool holds, const char *key)
{
    if (holds || decoder->failed)
        return;
    decoder->failed = true;
    error_set(decoder->error, ERROR_INPUT, "damaged snapshot: %s: \"%s\" is missing or wrong",
              decoder->place, key);
}

void decoder_enter(Decoder *decoder, const char *kind, const char *name)
{
    decoder->place = arena_printf(&decoder->scratch, "%s %s", kind, name);
}

const char *decode_text(Decoder *decoder, Arena *arena, const cJSON *object, const char *key)
{
    const char *text = json_get_string(object, key);
    decoder_expect(decoder, text, key);
    return text ? arena_strdup(arena, text) : "";
}

double decode_figure(Decoder *decoder, const cJSON *object, const char *key)
{
    const cJSON *item = json_get(object, key);
    decoder_expect(decoder, cJSON_IsNumber(item) || cJSON_IsNull(item), key);
    return json_number(item);
}

size_t decoder_to_count(Decoder *decoder, double value, double largest, const char *key)
{
    bool is_count = value >= 0 && value <= largest && value == floor(value);
    decoder_expect(decoder, is_count, key);
    return is_count ? (size_t)value : 0;
}

size_t decode_count(Decoder *decoder, const cJSON *object, const char *key, double largest)
{
    return decoder_to_count(decoder, json_get_number(object, key), largest, key);
}

const cJSON *decode_first(Decoder *decoder, const cJSON *array, const char *key)
{
    Doubles packed = {0};
    bool is_array = cJSON_IsArray(array);
    if (is_array && !array->child)
        json_numbers(&packed, &decoder->scratch, array);
    decoder_expect(decoder, is_array && packed.count == 0, key);
    return decoder->failed || !array ? NULL : array->child;
}

Strings decode_texts(Decoder *decoder, Arena *arena, const cJSON *object, const char *key)
{
    Strings texts = {0};
    EACH_ELEMENT (item, decoder, object, key) {
        decoder_expect(decoder, cJSON_IsString(item), key);
        if (cJSON_IsString(item))
            LIST_PUSH(arena, &texts, arena_strdup(arena, item->valuestring));
    }
    return texts;
}

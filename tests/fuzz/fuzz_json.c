/* The JSON pre-pass: packing must change no number, and each number must equal strtod's. */
#include "base/json/json.h"
#include "reading.h"

#include <math.h>

static void compare(const cJSON *plain, const cJSON *packed, Arena *arena)
{
    Doubles expected;
    Doubles actual;
    require((plain->type & 0xff) == (packed->type & 0xff));
    if (cJSON_IsArray(plain) && json_numbers(&expected, arena, plain)) {
        require(json_numbers(&actual, arena, packed) && actual.count == expected.count);
        for (size_t i = 0; i < actual.count; i++)
            require(actual.items[i] == expected.items[i] ||
                    (isnan(actual.items[i]) && isnan(expected.items[i])));
        return;
    }
    for (plain = plain->child, packed = packed->child; plain && packed;
         plain = plain->next, packed = packed->next)
        compare(plain, packed, arena);
    require(!plain && !packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error error;
    cJSON *plain;
    cJSON *packed;
    size_t offset = 0;
    json_parse_packed(&plain, NULL, (const char *)data, size, &offset, true, &error);
    offset = 0;
    json_parse_packed(&packed, &arena, (const char *)data, size, &offset, true, &error);
    require(offset <= size && (packed || !plain));
    if (plain)
        compare(plain, packed, &arena);
    cJSON_Delete(plain);
    cJSON_Delete(packed);
    arena_free(&arena);
    return 0;
}

/* A hash table from text to an index, in an arena. A zeroed Map is empty. */
#pragma once

#include "base/memory/arena.h"

#include <stdint.h>

#define MAP_MISSING SIZE_MAX
#define HASH_START UINT64_C(0xcbf29ce484222325)

typedef struct Map {
    struct MapSlot *slots;
    size_t count;
    size_t capacity;
} Map;

size_t map_get(const Map *map, const char *key);
static inline bool map_has(const Map *map, const char *key)
{
    return map_get(map, key) != MAP_MISSING;
}
/* `key` is borrowed, and must live as long as the map. False when memory runs out. */
bool map_put(Arena *arena, Map *map, const char *key, size_t value);
/* For a map that serves as a set: puts the key in, and says whether it was new. */
bool map_add(Arena *arena, Map *map, const char *key);
/* The key's value. A new key is first given `fresh`, such as the place of a list's next item. */
size_t map_index(Arena *arena, Map *map, const char *key, size_t fresh);
/* For a map that serves as a tally: counts the key once more, and returns its count. */
size_t map_count(Arena *arena, Map *map, const char *key);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

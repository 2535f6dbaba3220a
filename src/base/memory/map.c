#include "base/memory/map.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

typedef struct MapSlot {
    const char *key;
    uint64_t hash;
    size_t value;
} MapSlot;

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    const unsigned char *next = bytes;
    while (length > 0) {
        uint64_t word = 0;
        size_t step = MIN(length, sizeof word);
        memcpy(&word, next, step);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15) + step;
        hash ^= hash >> 32;
        next += step;
        length -= step;
    }
    hash *= UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static MapSlot *find_slot(const Map *map, const char *key, uint64_t hash)
{
    assert(map->count < map->capacity); /* an empty slot ends the search */
    for (uint64_t i = hash;; i++) {
        MapSlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

size_t map_get(const Map *map, const char *key)
{
    if (map->count == 0)
        return MAP_MISSING;
    const MapSlot *slot = find_slot(map, key, hash_bytes(HASH_START, key, strlen(key)));
    return slot->key ? slot->value : MAP_MISSING;
}

static bool grow(Arena *arena, Map *map)
{
    Map larger = {.count = map->count, .capacity = MAX(2 * map->capacity, 8)};
    larger.slots = ARENA_NEW(arena, MapSlot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *find_slot(&larger, map->slots[i].key, map->slots[i].hash) = map->slots[i];
    *map = larger;
    return true;
}

bool map_put(Arena *arena, Map *map, const char *key, size_t value)
{
    if (4 * map->count >= 3 * map->capacity && !grow(arena, map))
        return false;
    uint64_t hash = hash_bytes(HASH_START, key, strlen(key));
    MapSlot *slot = find_slot(map, key, hash);
    map->count += !slot->key;
    *slot = (MapSlot){key, hash, value};
    return true;
}

bool map_add(Arena *arena, Map *map, const char *key)
{
    return map_get(map, key) == MAP_MISSING && map_put(arena, map, key, 0);
}

size_t map_index(Arena *arena, Map *map, const char *key, size_t fresh)
{
    size_t value = map_get(map, key);
    if (value != MAP_MISSING)
        return value;
    map_put(arena, map, key, fresh);
    return fresh;
}

size_t map_count(Arena *arena, Map *map, const char *key)
{
    size_t count = map_has(map, key) ? map_get(map, key) + 1 : 1;
    map_put(arena, map, key, count);
    return count;
}

#include "base/memory/list.h"

#include "base/memory/buffer.h"
#include "base/memory/map.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool list_grow(Arena *arena, void *items_pointer, size_t *capacity, size_t needed, size_t size)
{
    size_t wanted = MAX(needed, 2 * *capacity);
    if (wanted > PTRDIFF_MAX / 2 / size) {
        arena->failed = true;
        return false;
    }
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = arena_resize(arena, items, *capacity * size, wanted * size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = wanted;
    return true;
}

void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    /* Many lists are in order already, which one pass shows. */
    const char *bytes = items;
    size_t sorted = 1;
    while (sorted < count && compare(bytes + (sorted - 1) * size, bytes + sorted * size) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, size, compare);
}

bool strings_contain(const Strings *strings, const char *text)
{
    LIST_EACH (item, strings)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

void strings_add(Arena *arena, Strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    if (!strings_contain(strings, text))
        LIST_PUSH(arena, strings, text);
}

void strings_add_all(Arena *arena, Strings *strings, const Strings *more)
{
    Arena scratch = {0};
    Map present = {0};
    LIST_EACH (item, strings)
        map_put(&scratch, &present, *item, 0);
    LIST_EACH (item, more)
        if (map_add(&scratch, &present, *item))
            LIST_PUSH(arena, strings, arena_strdup(arena, *item));
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

const char *strings_join(Arena *arena, const Strings *strings, const char *separator)
{
    Buffer joined = {0};
    for (size_t i = 0; i < strings->count; i++) {
        buffer_puts(&joined, i ? separator : "");
        buffer_puts(&joined, strings->items[i]);
    }
    return buffer_move_to(arena, &joined);
}

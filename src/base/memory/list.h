/* Growable arrays in an arena. A zeroed list is empty. Growing may move the items. */
#pragma once

#include "base/memory/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list)->items))

/* Room for `extra` more items; false when memory runs out. A list always grows in one arena. */
#define LIST_RESERVE(arena, list, extra)                                                           \
    ((list)->count + (extra) <= (list)->capacity ||                                                \
     list_grow(arena, &(list)->items, &(list)->capacity, (list)->count + (extra),                  \
               LIST_ITEM_SIZE(list)))

/* False when memory runs out; the arena remembers, so most callers need not look. */
#define LIST_PUSH(arena, list, ...)                                                                \
    list_pushed(LIST_RESERVE(arena, list, 1) &&                                                    \
                ((list)->items[(list)->count] = (__VA_ARGS__), ++(list)->count))

#define LIST_LAST(list) (&(list)->items[(list)->count - 1])

/* `item` points at each element in turn. */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                       \
         (item) && (item) < (list)->items + (list)->count; (item)++)

#define LIST_SORT(list, compare)                                                                   \
    list_sort((list)->items, (list)->count, LIST_ITEM_SIZE(list), compare)

typedef LIST(const char *) Strings;
typedef LIST(double) Doubles;

bool list_grow(Arena *arena, void *items_pointer, size_t *capacity, size_t needed, size_t size);
void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

static inline bool list_pushed(bool pushed)
{
    return pushed;
}

bool strings_contain(const Strings *strings, const char *text);
/* Appends a formatted copy, unless the same text is there already. */
void strings_add(Arena *arena, Strings *strings, const char *format, ...) PRINTF_LIKE(3);
/* Appends copies of the texts that are not there already, in linear time. */
void strings_add_all(Arena *arena, Strings *strings, const Strings *more);
const char *strings_join(Arena *arena, const Strings *strings, const char *separator);

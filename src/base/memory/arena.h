/*
 * Memory that is freed all at once. A zeroed Arena is ready to use, by one thread at a time.
 *
 * Running out of memory is sticky: strings come back empty, pushes are dropped, and `failed` is
 * set. So only arena_alloc's result needs a check, and one arena_check before a result is used.
 */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *blocks;
    char *next;
    size_t left;
    size_t block_size;
    bool failed;
} Arena;

/* Zeroed memory, or NULL. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Never NULL, except that arena_strdup passes NULL through. */
const char *arena_strdup(Arena *arena, const char *text);
const char *arena_strndup(Arena *arena, const char *text, size_t length);
const char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
const char *arena_vprintf(Arena *arena, const char *format, va_list arguments) VPRINTF_LIKE(2);

/* Hands everything in `from` to `arena`; pointers stay valid, and `from` is left empty. */
void arena_adopt(Arena *arena, Arena *from);
int arena_check(const Arena *arena, Error *error);
void arena_free(Arena *arena);

/* Used by base/memory/list.h. Returns NULL, and keeps `items`, when memory runs out. */
void *arena_resize(Arena *arena, void *items, size_t old_bytes, size_t new_bytes);

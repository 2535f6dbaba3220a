#include "base/memory/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#endif

/* Larger allocations get a block of their own. AddressSanitizer sees only the edges of blocks. */
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_SANITIZED)
#define LARGEST_PACKED 0
#else
#define LARGEST_PACKED 16384
#endif

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 256 * 1024, RECENT_BLOCKS = 32 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    alignas(max_align_t) char bytes[];
} ArenaBlock;

static void *add_block(Arena *arena, size_t size)
{
    ArenaBlock *block = size < PTRDIFF_MAX / 2 ? calloc(1, sizeof *block + size) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

static void *take(Arena *arena, size_t size, size_t alignment)
{
    if (size > LARGEST_PACKED)
        return add_block(arena, size);
    size_t padding = (size_t)(-(uintptr_t)arena->next & (alignment - 1));
    if (padding + size > arena->left) {
        size_t block_size = MAX(arena->block_size, FIRST_BLOCK);
        while (block_size < size)
            block_size *= 2;
        char *bytes = add_block(arena, block_size);
        if (!bytes)
            return NULL;
        arena->next = bytes;
        arena->left = block_size;
        arena->block_size = MIN(2 * block_size, LARGEST_BLOCK);
        padding = 0;
    }
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->left -= padding + size;
    return start;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        arena->failed = true;
        return NULL;
    }
    return take(arena, MAX(bytes, 1), alignof(max_align_t));
}

/* Only a few blocks are searched, so that growing a list never takes long. */
static ArenaBlock **find_recent_block(Arena *arena, const void *bytes)
{
    ArenaBlock **link = &arena->blocks;
    for (size_t i = 0; *link && i < RECENT_BLOCKS; link = &(*link)->next, i++)
        if ((*link)->bytes == bytes)
            return link;
    return NULL;
}

void *arena_resize(Arena *arena, void *items, size_t old_bytes, size_t new_bytes)
{
    ArenaBlock **link = old_bytes > LARGEST_PACKED ? find_recent_block(arena, items) : NULL;
    if (!link) {
        void *copy = arena_alloc(arena, 1, new_bytes);
        return copy && old_bytes ? memcpy(copy, items, old_bytes) : copy;
    }
    ArenaBlock *block = realloc(*link, sizeof *block + new_bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *link = block;
    return block->bytes;
}

const char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = length ? take(arena, length + 1, 1) : NULL;
    return copy ? memcpy(copy, text, length) : "";
}

const char *arena_strdup(Arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

const char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    if ((size_t)length < sizeof small)
        return arena_strndup(arena, small, (size_t)length);
    char *text = take(arena, (size_t)length + 1, 1);
    if (!text)
        return "";
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_adopt(Arena *arena, Arena *from)
{
    ArenaBlock **end = &from->blocks;
    while (*end)
        end = &(*end)->next;
    *end = arena->blocks;
    arena->blocks = from->blocks;
    arena->failed |= from->failed;
    *from = (Arena){0};
}

int arena_check(const Arena *arena, Error *error)
{
    return arena->failed ? error_no_memory(error) : 0;
}

void arena_free(Arena *arena)
{
    for (ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}

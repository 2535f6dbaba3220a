/* Growing text or bytes. A zeroed Buffer is empty. Running out of memory is sticky. */
#pragma once

#include "base/memory/arena.h"

typedef struct Buffer {
    char *data; /* NUL-terminated once it is not NULL */
    size_t length;
    size_t capacity;
    bool failed;
} Buffer;

/* Room for `extra` bytes at data + length; follow a direct write with buffer_set_length. */
bool buffer_reserve(Buffer *buffer, size_t extra);
void buffer_set_length(Buffer *buffer, size_t length);
void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_puts(Buffer *buffer, const char *text);
void buffer_repeat(Buffer *buffer, const char *text, size_t times);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

static inline void buffer_putc(Buffer *buffer, char byte)
{
    if (buffer->length + 1 < buffer->capacity || buffer_reserve(buffer, 1)) {
        buffer->data[buffer->length++] = byte;
        buffer->data[buffer->length] = '\0';
    }
}

/* Never NULL. */
const char *buffer_text(const Buffer *buffer);
/* Copies the text into the arena and frees the buffer. A failure passes to the arena. */
const char *buffer_move_to(Arena *arena, Buffer *buffer);
int buffer_check(const Buffer *buffer, Error *error);
void buffer_free(Buffer *buffer);

#include "base/memory/buffer.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool buffer_reserve(Buffer *buffer, size_t extra)
{
    if (buffer->failed || extra > PTRDIFF_MAX / 4) {
        buffer->failed = true;
        return false;
    }
    size_t needed = buffer->length + extra + 1;
    if (buffer->data && needed <= buffer->capacity)
        return true;
    size_t capacity = buffer->capacity + buffer->capacity / 2 + 64;
    if (capacity < needed)
        capacity = needed;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    data[buffer->length] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_set_length(Buffer *buffer, size_t length)
{
    if (!buffer->data)
        return;
    assert(length < buffer->capacity);
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    if (length == 0 || !buffer_reserve(buffer, length))
        return;
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer_set_length(buffer, buffer->length + length);
}

void buffer_puts(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(Buffer *buffer, const char *text, size_t times)
{
    for (size_t i = 0; i < times && !buffer->failed; i++)
        buffer_puts(buffer, text);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    for (size_t room = 128; buffer_reserve(buffer, room);) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->data + buffer->length, room + 1, format, arguments);
        va_end(arguments);
        if (length >= 0 && (size_t)length <= room) {
            buffer->length += (size_t)length;
            return;
        }
        buffer->data[buffer->length] = '\0';
        buffer->failed = length < 0;
        room = (size_t)length;
    }
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

const char *buffer_move_to(Arena *arena, Buffer *buffer)
{
    const char *text = arena_strndup(arena, buffer_text(buffer), buffer->length);
    arena->failed |= buffer->failed;
    buffer_free(buffer);
    return text;
}

int buffer_check(const Buffer *buffer, Error *error)
{
    return buffer->failed ? error_no_memory(error) : 0;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

/* What the targets for file formats share. */
#pragma once

#include "base/memory/buffer.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

/* Readers get text without zeros, in memory that ends where it does. Free it. */
static inline char *text_of(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    require(text);
    for (size_t i = 0; i < size; i++)
        text[i] = data[i] ? (char)data[i] : ' ';
    return text;
}

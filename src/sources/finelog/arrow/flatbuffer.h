/*
 * Reads FlatBuffers, the encoding of Arrow's metadata. A read outside the buffer gives zero and
 * sets `broken`, so one check after many reads is enough.
 */
#pragma once

#include <assert.h>
#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct FlatBuffer {
    const uint8_t *bytes;
    size_t length;
    bool broken;
} FlatBuffer;

/* An absent table has position 0, and all its fields are absent. */
typedef struct FlatTable {
    FlatBuffer *buffer;
    size_t position;
} FlatTable;

/* All `count` items lie inside the buffer. */
typedef struct FlatVector {
    FlatBuffer *buffer;
    size_t position;
    size_t count;
} FlatVector;

static inline uint64_t little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    assert(size <= sizeof value);
    memcpy(&value, bytes, size);
    return le64toh(value);
}

FlatTable flat_root(FlatBuffer *buffer);
uint64_t flat_scalar(FlatTable table, size_t field, size_t size, uint64_t absent);
FlatTable flat_table(FlatTable table, size_t field);
FlatVector flat_vector(FlatTable table, size_t field, size_t item_size);
FlatTable flat_vector_table(FlatVector vector, size_t index);
/* Reads a vector of 64-bit numbers, or of structs of them, as if it were one run of numbers. */
uint64_t flat_vector_word(FlatVector vector, size_t index);

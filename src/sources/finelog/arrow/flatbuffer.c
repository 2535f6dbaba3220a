#include "sources/finelog/arrow/flatbuffer.h"

enum { OFFSET_SIZE = 4, SLOT_SIZE = 2, VTABLE_HEADER = 4 };

static bool within(FlatBuffer *buffer, uint64_t position, uint64_t size)
{
    if (position > buffer->length || size > buffer->length - position)
        buffer->broken = true;
    return !buffer->broken;
}

static uint64_t read_at(FlatBuffer *buffer, uint64_t position, size_t size)
{
    return within(buffer, position, size) ? little_endian(buffer->bytes + position, size) : 0;
}

static size_t follow(FlatBuffer *buffer, size_t position)
{
    uint64_t target = position + read_at(buffer, position, OFFSET_SIZE);
    return within(buffer, target, OFFSET_SIZE) ? (size_t)target : 0;
}

/* 0 when the field is absent. */
static size_t field_position(FlatTable table, size_t field)
{
    if (!table.position)
        return 0;
    int32_t distance = (int32_t)read_at(table.buffer, table.position, OFFSET_SIZE);
    uint64_t vtable = (uint64_t)((int64_t)table.position - distance);
    size_t slot = VTABLE_HEADER + field * SLOT_SIZE;
    if (slot + SLOT_SIZE > read_at(table.buffer, vtable, SLOT_SIZE))
        return 0;
    size_t offset = (size_t)read_at(table.buffer, vtable + slot, SLOT_SIZE);
    return offset ? table.position + offset : 0;
}

FlatTable flat_root(FlatBuffer *buffer)
{
    return (FlatTable){buffer, follow(buffer, 0)};
}

uint64_t flat_scalar(FlatTable table, size_t field, size_t size, uint64_t absent)
{
    size_t position = field_position(table, field);
    return position ? read_at(table.buffer, position, size) : absent;
}

FlatTable flat_table(FlatTable table, size_t field)
{
    size_t position = field_position(table, field);
    return (FlatTable){table.buffer, position ? follow(table.buffer, position) : 0};
}

FlatVector flat_vector(FlatTable table, size_t field, size_t item_size)
{
    size_t start = flat_table(table, field).position;
    uint64_t count = start ? read_at(table.buffer, start, OFFSET_SIZE) : 0;
    if (!count || !within(table.buffer, start + OFFSET_SIZE, count * item_size))
        return (FlatVector){.buffer = table.buffer};
    return (FlatVector){table.buffer, start + OFFSET_SIZE, (size_t)count};
}

FlatTable flat_vector_table(FlatVector vector, size_t index)
{
    return (FlatTable){vector.buffer, follow(vector.buffer, vector.position + index * OFFSET_SIZE)};
}

uint64_t flat_vector_word(FlatVector vector, size_t index)
{
    return read_at(vector.buffer, vector.position + index * sizeof(uint64_t), sizeof(uint64_t));
}

#include "sources/finelog/arrow/column.h"

#include <string.h>

enum { VIEW_INLINE_BYTES = 12 };

typedef struct ArrowColumn {
    const ArrowType *type;
    const ArrowBatch *batch;
    Bytes validity; /* empty when no value is NULL */
    Bytes values;   /* or offsets, or views */
    size_t first_text_buffer;
    size_t text_buffers;
    Bytes last_bytes;
    const char *last_text;
} ArrowColumn;

static bool slice(Bytes *part, Bytes whole, uint64_t offset, uint64_t length)
{
    if (offset > whole.length || length > whole.length - offset)
        return false;
    *part = (Bytes){whole.start + offset, (size_t)length};
    return true;
}

static bool find_buffer(Bytes *buffer, const ArrowBatch *batch, size_t index)
{
    return index < batch->buffers.count &&
           slice(buffer, batch->body, flat_vector_word(batch->buffers, 2 * index),
                 flat_vector_word(batch->buffers, 2 * index + 1));
}

static bool take_text_buffers(ArrowColumn *column, ArrowBatch *batch)
{
    uint64_t count = column->type->layout == ARROW_TEXT;
    if (column->type->layout == ARROW_TEXT_VIEW) {
        if (batch->views_taken >= batch->view_buffer_counts.count)
            return false;
        count = flat_vector_word(batch->view_buffer_counts, batch->views_taken++);
    }
    if (count > batch->buffers.count - batch->buffers_taken)
        return false;
    column->first_text_buffer = batch->buffers_taken;
    column->text_buffers = (size_t)count;
    batch->buffers_taken += column->text_buffers;
    return true;
}

static bool take_buffers(ArrowColumn *column, ArrowBatch *batch, bool has_nulls)
{
    if (!find_buffer(&column->validity, batch, batch->buffers_taken++) ||
        !find_buffer(&column->values, batch, batch->buffers_taken++) ||
        !take_text_buffers(column, batch))
        return false;
    if (!has_nulls)
        column->validity.length = 0;
    size_t bitmap = (batch->rows + 7) / 8;
    size_t slots = batch->rows + (batch->rows && column->type->layout == ARROW_TEXT);
    size_t needed = column->type->layout == ARROW_BOOL ? bitmap : slots * column->type->width;
    return column->values.length >= needed && (!has_nulls || column->validity.length >= bitmap);
}

static bool bit_at(Bytes bitmap, size_t index)
{
    return bitmap.start[index / 8] >> (index % 8) & 1;
}

static double float_from_bits(uint64_t bits, size_t width)
{
    if (width == sizeof(float)) {
        uint32_t low = (uint32_t)bits;
        float single;
        memcpy(&single, &low, sizeof single);
        return single;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double number_at(const ArrowColumn *column, size_t row)
{
    const ArrowType *type = column->type;
    if (type->layout == ARROW_BOOL)
        return bit_at(column->values, row);
    const uint8_t *bytes = column->values.start + row * type->width;
    uint64_t bits = little_endian(bytes, type->width);
    if (type->layout == ARROW_UNSIGNED)
        return (double)bits;
    if (type->layout == ARROW_FLOAT) {
        double value = float_from_bits(bits, type->width);
        return isfinite(value) ? value : NAN;
    }
    if (type->width < 8 && bytes[type->width - 1] & 0x80)
        bits |= UINT64_MAX << (8 * type->width);
    return (double)(int64_t)bits / type->divisor;
}

static bool find_text(Bytes *text, const ArrowColumn *column, size_t row)
{
    size_t width = column->type->width;
    const uint8_t *slot = column->values.start + row * width;
    uint64_t buffer = 0;
    uint64_t offset;
    uint64_t length;
    if (column->type->layout == ARROW_TEXT) {
        offset = little_endian(slot, width);
        length = little_endian(slot + width, width) - offset;
    } else {
        length = little_endian(slot, 4);
        if (length <= VIEW_INLINE_BYTES)
            return slice(text, (Bytes){slot, width}, 4, length);
        buffer = little_endian(slot + 8, 4);
        offset = little_endian(slot + 12, 4);
    }
    Bytes data;
    return buffer < column->text_buffers &&
           find_buffer(&data, column->batch, column->first_text_buffer + (size_t)buffer) &&
           slice(text, data, offset, length);
}

/* Ids and stage names repeat from row to row, and are stored once. */
static const char *copy_text(Arena *arena, ArrowColumn *column, Bytes text)
{
    if (column->last_text && text.length == column->last_bytes.length &&
        memcmp(text.start, column->last_bytes.start, text.length) == 0)
        return column->last_text;
    char *copy = ARENA_NEW(arena, char, text.length + 1);
    for (size_t i = 0; copy && i < text.length; i++)
        copy[i] = (char)(text.start[i] ? text.start[i] : ' ');
    column->last_bytes = text;
    column->last_text = copy;
    return copy;
}

static int read_value(SqlValue *value, ArrowOutput *output, ArrowColumn *column, size_t row,
                      Error *error)
{
    ArrowLayout layout = column->type->layout;
    *value = SQL_NULL;
    if (layout == ARROW_NULL || (column->validity.length && !bit_at(column->validity, row)))
        return 0;
    if (layout != ARROW_TEXT && layout != ARROW_TEXT_VIEW) {
        value->number = number_at(column, row);
        return 0;
    }
    Bytes text;
    if (!find_text(&text, column, row))
        return error_set(error, ERROR_INPUT, "a text lies outside its buffer");
    if (text.length > output->text_allowance)
        return error_set(error, ERROR_TOO_LARGE, "it holds too much text");
    output->text_allowance -= text.length;
    value->text = copy_text(&output->answer->arena, column, text);
    return 0;
}

int arrow_column_read(ArrowOutput *output, ArrowBatch *batch, size_t column, const ArrowType *type,
                      Error *error)
{
    if (flat_vector_word(batch->nodes, 2 * column) != batch->rows)
        return error_set(error, ERROR_INPUT, "its length is not the batch's");
    bool has_nulls = flat_vector_word(batch->nodes, 2 * column + 1) != 0;
    ArrowColumn source = {.type = type, .batch = batch};
    if (type->layout != ARROW_NULL && !take_buffers(&source, batch, has_nulls))
        return error_set(error, ERROR_INPUT, "a buffer is missing, short or outside the batch");
    Answer *answer = output->answer;
    for (size_t row = 0; row < batch->rows; row++) {
        SqlValue *value = &answer->values[(output->first_row + row) * answer->columns + column];
        if (read_value(value, output, &source, row, error) < 0)
            return -1;
    }
    return 0;
}

/* Reads one column's values from a record batch of an Arrow stream. */
#pragma once

#include "sources/finelog/answer.h"
#include "sources/finelog/arrow/type.h"

typedef struct Bytes {
    const uint8_t *start;
    size_t length;
} Bytes;

/* A record batch. Its columns take their buffers in turn. */
typedef struct ArrowBatch {
    size_t rows;
    Bytes body;
    FlatVector nodes;
    FlatVector buffers;
    FlatVector view_buffer_counts;
    size_t buffers_taken;
    size_t views_taken;
} ArrowBatch;

/* Where the values go. */
typedef struct ArrowOutput {
    Answer *answer;
    size_t first_row;
    size_t text_allowance; /* views can share bytes, so a small stream could fill any memory */
} ArrowOutput;

int arrow_column_read(ArrowOutput *output, ArrowBatch *batch, size_t column, const ArrowType *type,
                      Error *error);

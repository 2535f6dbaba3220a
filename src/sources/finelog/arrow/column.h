/* One column of an Arrow stream: its type in the schema, and its values in a record batch. */
#pragma once

#include "sources/finelog/answer.h"
#include "sources/finelog/arrow/flatbuffer.h"

typedef enum ArrowLayout {
    ARROW_NULL,
    ARROW_BOOL,
    ARROW_SIGNED,
    ARROW_UNSIGNED,
    ARROW_FLOAT,
    ARROW_TEXT,
    ARROW_TEXT_VIEW,
} ArrowLayout;

typedef struct ArrowType {
    ArrowLayout layout;
    size_t width;   /* bytes in one value, offset or view */
    double divisor; /* turns a timestamp into seconds; 1 for other integers */
} ArrowType;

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

/* Where the cells go. */
typedef struct ArrowOutput {
    Answer *answer;
    size_t first_row;
    size_t text_allowance; /* views can share bytes, so a small stream could fill any memory */
} ArrowOutput;

int arrow_type_read(ArrowType *type, FlatTable field, Error *error);
int arrow_column_read(ArrowOutput *output, ArrowBatch *batch, size_t column, const ArrowType *type,
                      Error *error);

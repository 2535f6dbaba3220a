/* The type of a column in an Arrow schema, reduced to how its values are laid out. */
#pragma once

#include "base/error.h"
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

int arrow_type_read(ArrowType *type, FlatTable field, Error *error);

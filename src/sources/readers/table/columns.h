/* Decides what each column of a table of samples is for, by its title and its cells. */
#pragma once

#include "sources/readers/reader.h"
#include "sources/readers/table/cells.h"

typedef enum ColumnRole {
    COLUMN_IGNORED,
    COLUMN_COUNTER,
    COLUMN_DIMENSION,
    COLUMN_METRIC,
    COLUMN_UNIT,
    COLUMN_VALUE
} ColumnRole;

typedef struct SampleColumn {
    ColumnRole role;
    const char *name; /* without a unit in brackets */
    const char *unit; /* "" when the title gives none */
    ColumnFacts *facts;
    bool is_quantity; /* its numbers are not names, as versions are */
} SampleColumn;

typedef LIST(SampleColumn) SampleColumns;

/* Reads the whole table ahead, and notes each column of numbers that is not taken as samples. */
int sample_columns_find(SampleColumns *columns, Reading *reading, TextTable *table, Error *error);
size_t sample_columns_count(const SampleColumns *columns, ColumnRole role);

/* Which way is better for a metric without a unit, if its name tells. */
Direction direction_from_name(const char *metric);
/* Whether `word` is among the words of a list that starts and ends with a space. */
bool word_is_among(const char *word, const char *list);

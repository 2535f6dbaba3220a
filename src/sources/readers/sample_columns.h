/* What each column of a table of samples is for. */
#pragma once

#include "sources/readers/tables.h"

typedef enum Role {
    ROLE_IGNORED,
    ROLE_COUNTER,
    ROLE_DIMENSION,
    ROLE_METRIC,
    ROLE_UNIT,
    ROLE_VALUE
} Role;

typedef struct SampleColumn {
    Role role;
    const char *name; /* without a unit in brackets */
    const char *unit; /* "" when the title gives none */
    size_t numbers;
    size_t texts;
    const char *first; /* its first cell that is not empty */
    bool varies;
    bool has_fractions;
    bool is_quantity; /* its numbers are not names, as versions are */
} SampleColumn;

typedef LIST(SampleColumn) SampleColumns;

/* Reads the whole table ahead. */
int sample_columns_find(SampleColumns *columns, Reading *reading, const Table *table, Error *error);
size_t sample_columns_count(const SampleColumns *columns, Role role);

/* The length of a number's text without the ".0" that a data frame puts after whole numbers. */
size_t whole_length(const char *number);
/* Whether `word` is among the words of a list that starts and ends with a space. */
bool word_is_among(const char *word, const char *list);

/* One row of a table, cut into cells. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"

typedef struct Cell {
    const char *text;     /* without the spaces around it */
    const char *indented; /* with those before it */
    bool is_typed;        /* a JSON number, which has no text */
    double number;
} Cell;

/* Zeroed when empty. Its cells last until it is filled again. */
typedef struct Row {
    Arena arena;
    Buffer bytes;
    LIST(Cell) cells;
} Row;

/* Reads CSV at `*at`, up to `end`, and moves past the row. Quoted cells may span lines. */
int row_split_delimited(Row *row, const char **at, const char *end, char separator, Error *error);
/* Cuts a line at its bars: at those that are in line with the joints of `rule`, if all are. */
int row_split_ruled(Row *row, const char *line, const char *rule, Error *error);

void row_clear(Row *row);
/* Adds a copy of a cell's text. Call row_finish after the last. */
void row_add(Row *row, const char *text, size_t length);
int row_finish(Row *row, Error *error);

/* How many cells are not empty. */
size_t row_filled(const Row *row);
void row_free(Row *row);

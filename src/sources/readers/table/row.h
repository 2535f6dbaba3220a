/* One row of a table in a file, cut into cells. */
#pragma once

#include "base/json/json.h"
#include "base/memory/buffer.h"

/* Zeroed when empty. Its cells have no spaces around them, and last until it is filled again. */
typedef struct TextRow {
    Arena arena;
    Buffer bytes; /* a NUL stands before each cell */
    Strings cells;
    size_t filled; /* how many cells are not empty */
} TextRow;

/* Reads CSV at `*at`, up to `end`, and moves past the row. Quoted cells may span lines. */
int text_row_split(TextRow *row, const char **at, const char *end, char separator, Error *error);
/* Cuts a line at its bars: at those that are in line with the joints of `rule`, if all are. */
int text_row_split_ruled(TextRow *row, const char *line, const char *rule, Error *error);
int text_row_from_json(TextRow *row, const cJSON *object, Error *error);
void text_row_free(TextRow *row);

/* One of a row's cells, with the spaces that stood before it. */
const char *text_cell_indented(const char *cell);

/* Rows of CSV that a spreadsheet reads as data. */
#pragma once

#include "base/memory/buffer.h"
#include "view/tables/value.h"

/* Rows of several kinds share one header: each key is a column, in the order first seen. */
typedef struct Csv {
    Buffer *out;
    Arena arena;
    Strings keys;
} Csv;

void csv_add_key(Csv *csv, const char *key);
void csv_write_header(Csv *csv);
void csv_write_row(Csv *csv, const Values *values);
void csv_finish(Csv *csv);

/* Rows of CSV that a spreadsheet reads as data. */
#pragma once

#include "report/record.h"

#include "base/memory/buffer.h"

/* Rows of several kinds share one header: each key is a column, in the order first seen. */
typedef struct Csv {
    Buffer *out;
    Arena arena;
    Strings keys;
} Csv;

void csv_add_keys(Csv *csv, const Record *record);
void csv_write_header(Csv *csv);
void csv_write_row(Csv *csv, const Record *record);
void csv_finish(Csv *csv);

/* Rows under a header, read one at a time: from CSV, a table drawn in text, or JSON objects. */
#pragma once

#include "base/text/number.h"
#include "sources/readers/table/json_records.h"
#include "sources/readers/table/row.h"

typedef enum TextTableStyle { STYLE_DELIMITED, STYLE_RULED, STYLE_JSON } TextTableStyle;

/* Tells the names that only a header would hold. */
typedef bool KnownName(const char *name);

typedef struct TextTable {
    JsonRecords cursor; /* the text and the place in it, in every style */
    JsonRecords first;  /* at the first row under this header */
    TextTableStyle style;
    char separator;   /* '\n' for a single column */
    const char *rule; /* the line under the header; NULL between ruled tables */
    KnownName *is_known;
    Arena arena;
    Strings titles;            /* as written */
    Strings names;             /* in lower case, with '_' between words */
    TextRow row;               /* has a cell for each name */
    size_t rows;               /* read under this header; joined exports have several headers */
    struct ColumnFacts *facts; /* for each column; NULL until text_cells_survey */
    ShortText above;           /* the start of the previous row's last cell */
    Strings notes;
} TextTable;

void text_table_open_json(TextTable *table, const JsonRecords *records);
/* A second reader of the rows under the current header, which borrows from `table`. */
TextTable text_table_again(const TextTable *table);
void text_table_close(TextTable *table);

/* 1 for a row, 0 at the end, or -1. Empty rows and repeated headers are passed over. */
int text_table_next(TextTable *table, Error *error);
/* The same, but ends at the next header. */
int text_table_next_alike(TextTable *table, Error *error);

/* Whether the text stops in the last cell, at a number with fewer decimals than the one above. */
bool text_table_may_be_cut(const TextTable *table);

/* An error that names the current row's line. */
int text_table_error(const TextTable *table, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* "CPU time" gives "cpu_time". A long name is cut. */
typedef struct ColumnName {
    char text[256];
} ColumnName;
ColumnName column_name(const char *title);

/* Makes the current row the header of those that start at `at`. */
void text_table_take_header(TextTable *table, const char *at);
/* How many of the row's cells are names that only a header would hold. */
size_t text_table_known_names(const TextTable *table, const TextRow *row);

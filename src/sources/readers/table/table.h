/* Rows under a header, read one at a time: from CSV, a table drawn in text, or JSON objects. */
#pragma once

#include "sources/readers/table/json_records.h"
#include "sources/readers/table/row.h"

typedef enum TableStyle { TABLE_DELIMITED, TABLE_RULED, TABLE_JSON } TableStyle;

/* Tells the names that only a header would hold. */
typedef bool KnownName(const char *name);

/* What a column's cells show of how they are written; see cells.h. */
typedef LIST(unsigned) Habits;

typedef struct Table {
    JsonRecords cursor; /* the text and the place in it, in every style */
    JsonRecords first;  /* at the first row under this header */
    TableStyle style;
    char separator;   /* '\n' for a single column */
    const char *rule; /* the line under the header; NULL between ruled tables */
    KnownName *is_known;
    Arena arena;
    Strings titles; /* as written */
    Strings names;  /* in lower case, with '_' between words */
    Row row;        /* has a cell for each name */
    size_t rows;    /* read under this header; joined exports have several headers */
    Habits habits;
    Strings notes;
} Table;

/* Finds the header below any title. False when the text holds no table. */
bool table_open(Table *table, const char *text, size_t length, KnownName *is_known);
void table_open_json(Table *table, const JsonRecords *records);
/* A second reader of the rows under the current header, which borrows from `table`. */
Table table_again(const Table *table);
void table_close(Table *table);

/* 1 for a row, 0 at the end, or -1. Empty rows and repeated headers are passed over. */
int table_next(Table *table, Error *error);
/* The same, but ends at the next header. */
int table_next_alike(Table *table, Error *error);

/* An error that names the current row's line. */
int table_error(const Table *table, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* "CPU time" gives "cpu_time". A long name is cut. */
typedef struct ColumnName {
    char text[256];
} ColumnName;
ColumnName table_name(const char *title);

/* For header.c. */
void table_take_header(Table *table);
size_t table_known_names(const Table *table, const Row *row);
bool table_line_is_rule(const char *line);

/* Rows under a header, read one at a time: from CSV, a table drawn in text, or JSON objects. */
#pragma once

#include "base/text/number.h"
#include "sources/readers/json_records.h"
#include "sources/readers/table/row.h"

typedef enum TextTableStyle { STYLE_DELIMITED, STYLE_RULED, STYLE_JSON } TextTableStyle;

/* To open one, put `cursor` at its header, set the style, and leave the rest zeroed. */
typedef struct TextTable {
    JsonRecords cursor; /* the text and the place in it, in every style */
    TextTableStyle style;
    char separator;   /* '\n' for a single column */
    const char *rule; /* the line under the header; NULL between ruled tables */
    Arena arena;
    Strings titles;            /* as written */
    Strings names;             /* in lower case, with '_' between words */
    JsonRecords first;         /* at the first row under this header */
    TextRow row;               /* has a cell for each name */
    size_t rows;               /* read under this header; joined exports have several headers */
    struct TextSurvey *survey; /* NULL until text_cells_survey */
    ShortText above;           /* the start of the previous row's last cell */
    Strings notes;
} TextTable;

/* 1 for a row, 0 at the end, or -1. Empty rows and repeated headers are passed over. */
int text_table_next(TextTable *table, Error *error);
void text_table_close(TextTable *table);

/* Whether the text stops in the last cell, at a number with fewer decimals than the one above. */
bool text_table_may_be_cut(const TextTable *table);
/* Puts the current row's line before the error's message, and returns -1. */
int text_table_place(const TextTable *table, Error *error);

/* How a kind of table is declared: its fields, and how each fills a cell. */
#pragma once

#include "base/memory/buffer.h"
#include "view/tables/table.h"

#include <stddef.h>

typedef struct TableCells TableCells;

/* What a field's `fill` is given. */
typedef struct Place {
    const TableCells *table;
    const Row *row;
    double figure; /* the double at the field's offset in the row's item */
} Place;

/* A column whose cells are all empty is left out of the table, but can still be sorted by. */
typedef struct Field {
    const char *key;
    const char *title;
    ColumnKind kind;
    int priority;
    void (*fill)(Cell *cell, const Place *at);
    size_t offset; /* 0 when it has no figure */
} Field;

typedef struct Layout {
    const char *noun; /* "stages" */
    const Field *fields;
    size_t field_count;
    const char *default_sort;      /* the order that the rows come in, when a column gives it */
    const struct Layout *headings; /* fills the cells of ROW_METRIC rows, by key */
    /* What KEY=VALUE compares with, beyond the text columns; NULL when the row has no such key. */
    const char *(*property)(const Row *row, const char *key);
    /* Given when a figure's text depends on it and this unit alone, which speeds up measuring. */
    const char *(*unit)(const Row *row);
} Layout;

struct TableCells {
    const Layout *layout;        /* NULL in a fixed table */
    LIST(const Field *) columns; /* the field of each column */
    LIST(Cell) fixed;            /* row by row */
    const Field *sorted_by;
    const Settings *settings;
    const StageResult *stage; /* of a table of shards */
    double bar_scale;         /* the change that fills a bar */
    bool is_grouped;
    bool rows_only;
};

/* An empty table that holds `source`; NULL when memory runs out. */
Table *table_new(const Layout *layout, const void *source);
/* Filters and sorts the rows, and sets the counts. */
int table_arrange(Table *table, const Arrangement *arrangement, Error *error);
/* Puts other rows in the order that table_arrange chose. */
void table_sort_rows(Table *table, Row *rows, size_t count);
int table_filter(Table *table, const char *filter, Error *error);
/* By its key or its title, in any letter case, with or without a leading '-'. */
const Field *layout_sort_field(const Layout *layout, const char *sort);
void table_add_columns(Table *table);
/* Adds the columns. On failure, or when `status` is one, it frees the table. */
int table_finish(const Table **out, Table *table, int status, Error *error);

const Field *layout_field(const Layout *layout, const char *key);
double field_figure(const Field *field, const Row *row);
void field_cell(Cell *cell, const TableCells *table, const Field *field, const Row *row);

/* Widens the bars' scale to hold a change, up to 100%. */
void table_fit_bar(Table *table, double change);

/* The cells that text takes once it is sanitised. */
size_t cell_width(Buffer *scratch, const char *text);
void cell_text(Cell *cell, const char *text, Meaning meaning);
void cell_printf(Cell *cell, const char *format, ...) PRINTF_LIKE(2);
/* Unknown is always quiet. */
void cell_number(Cell *cell, double value, ShortText (*format)(double), Meaning meaning);
void cell_verdict(Cell *cell, Verdict verdict);
void cell_interval(Cell *cell, double low, double high);
void cell_bar(Cell *cell, const Place *at, double change, Meaning meaning);
/* Empty when it is zero. */
void cell_tally(Cell *cell, size_t count, Meaning meaning);

/* Fills for the commonest fields. Those named "known" leave an unknown figure empty. */
void fill_name(Cell *cell, const Place *at);
void fill_known_seconds(Cell *cell, const Place *at);
void fill_known_bytes(Cell *cell, const Place *at);
void fill_known_change(Cell *cell, const Place *at);
void fill_known_p_value(Cell *cell, const Place *at);

ShortText format_signed(ShortText magnitude, double value);
ShortText format_seconds_change(double seconds);
ShortText format_count_change(double count);

extern const Layout stage_layout;
extern const Layout series_layout;
extern const Layout metric_layout;
extern const Layout failure_layout;

/* Each adds its view's rows to a new table of its layout, and arranges them. */
int stage_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                     Error *error);
int series_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                      Error *error);
int metric_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                      Error *error);
int failure_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                       Error *error);

Meaning side_meaning(Side side);
bool verdict_is_problem(Verdict verdict);
Meaning run_state_meaning(RunState state);
Meaning shard_state_meaning(ShardState state);
Meaning stage_cpu_meaning(const StageResult *stage, const Settings *settings);
Meaning stage_memory_meaning(const StageResult *stage, const Settings *settings);
Row row_of_stage(Arena *arena, const StageResult *stage, bool with_pipeline);

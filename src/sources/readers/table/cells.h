/* Numbers and times in the current row. What one cell leaves open, its column may settle. */
#pragma once

#include "sources/readers/table/spelling.h"
#include "sources/readers/table/table.h"

typedef struct ColumnFacts {
    size_t count[SPELT_TEXT + 1]; /* of each kind of cell */
    const char *first;            /* cell that is not empty; NULL when there is none */
    bool varies;
    bool has_fractions;
    bool has_hundreds;   /* a whole number of three digits */
    bool has_odd_values; /* some number is not one that a person would choose, as 10 or 64 are */
    size_t steps;        /* how often the number is one more than that above it */
    size_t stays;        /* how often it is the same */
    size_t jumps;        /* how often it neither steps, nor stays, nor starts again from 0 or 1 */
    double last;
    unsigned habits; /* the decimal marks and orders of dates that some cell allows alone */
    bool is_label;   /* set by the caller: how its numbers are written says nothing of the others */
} ColumnFacts;

/* Reads ahead to the next header, once, and fills `table->facts`. */
int text_cells_survey(TextTable *table, Error *error);

/*
 * A missing cell gives NAN. "1,234" and "1.234" are settled by the other cells of the column, then
 * by the other columns, then by `is_count`; failing that they are an error. With a NULL `unit` the
 * cell must have none.
 */
int text_cell_number(double *value, const char **unit, TextTable *table, size_t column,
                     bool is_count, Error *error);

/*
 * Seconds since 1970; UTC unless a zone is given. "01/02/2026" is settled by the other cells of
 * the column, then by the time that it should be `near`; failing that it is an error.
 */
int text_cell_time(double *time, TextTable *table, size_t column, double near, Error *error);

/* An error that names the cell, with its line and title. */
int text_cell_error(const TextTable *table, size_t column, const char *cause, Error *error);

/* One field of one row, as people read it. */
#pragma once

#include "base/memory/buffer.h"
#include "base/text/ratio.h"
#include "view/meaning.h"

typedef struct Cell {
    const char *text; /* not yet sanitised; may point into `storage` */
    Meaning meaning;
    double value; /* NAN for text and for unknown */
    double rank;  /* what it sorts by, when that is neither its value nor its text; or NAN */
    ShortText storage;
} Cell;

void cell_text(Cell *cell, const char *text, Meaning meaning);
/* Replaces the text, and leaves the value and the meaning. */
void cell_printf(Cell *cell, const char *format, ...) PRINTF_LIKE(2);
/* An unknown number is a quiet "?". */
void cell_number(Cell *cell, double value, ShortText (*format)(double), Meaning meaning);
void cell_verdict(Cell *cell, Verdict verdict);
/* Empty unless both ends are known. */
void cell_interval(Cell *cell, double low, double high);
/* Empty when it is zero. */
void cell_tally(Cell *cell, size_t count, Meaning meaning);

/* The terminal cells that text takes once it is sanitised. */
size_t cell_width(Buffer *scratch, const char *text);

/* Puts a plus sign before the text of a value that is above zero. */
ShortText number_signed(ShortText text, double value);

/* The rows that one query returned, however they travelled. */
#pragma once

#include "base/memory/arena.h"

#include <math.h>
#include <string.h>

/* SQL's NULL is a NAN without text. Times are numbers: seconds since 1970. */
typedef struct Cell {
    double number;
    const char *text;
} Cell;

#define NULL_CELL ((Cell){.number = NAN})

/* The failures that a different query may avoid. */
typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_NO_TABLE,
    REFUSAL_TOO_LARGE,
    REFUSAL_TOO_SLOW,
} Refusal;

/* A zeroed Answer is empty. Free its arena when done, even after a failure. */
typedef struct Answer {
    Arena arena;
    size_t rows;
    size_t columns;
    Cell *cells; /* row by row */
    Refusal refusal;
} Answer;

static inline const Cell *answer_row(const Answer *answer, size_t row)
{
    return answer->cells + row * answer->columns;
}

static inline const char *cell_text(const Cell *cell)
{
    return cell->text ? cell->text : "";
}

/* finelog has no code of its own for a table that nothing was written to yet. */
static inline bool message_says_no_table(const char *message)
{
    return strstr(message, "table '") && strstr(message, "' not found");
}

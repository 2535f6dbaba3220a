/* What the text of one cell can mean, whatever the table around it. */
#pragma once

#include <stdbool.h>

typedef enum SpellingKind {
    SPELT_MISSING, /* empty, or n/a, NaN and the like */
    SPELT_NUMBER,
    SPELT_AMOUNT, /* a number with its unit, as in 40.1ms */
    SPELT_TEXT
} SpellingKind;

/* A reading that the text does not allow is NAN. "1.234" has two, and "1234" the same one twice. */
typedef struct Spelling {
    SpellingKind kind;
    double with_point; /* as the decimal mark */
    double with_comma;
    const char *unit; /* the end of the text; "" when it has none */
} Spelling;

Spelling spelling_of(const char *text);

/*
 * A date, with or without a time and a zone, as seconds since 1970; NAN when it is none.
 * `day_first` matters only for forms such as 01/02/2026.
 */
double spelling_date(const char *text, bool day_first);
bool spelling_is_date(const char *text);

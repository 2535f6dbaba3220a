/* Numbers with units, as they stand in dimensions and filters: "4096", "4KB", "1.5 ms", "5%". */
#pragma once

#include "base/memory/list.h"

typedef struct Quantity {
    double number;
    const char *unit; /* the rest of the text that was parsed; "" is none */
} Quantity;

/* False unless the text is a number, and then nothing or a word without digits. */
bool quantity_parse(Quantity *quantity, const char *text);
/* The quantity in another unit, or NAN. A bare number fits any unit, and "4k" counts as a size. */
double quantity_in(Quantity quantity, const char *unit);
/* Below, at or above zero, as the first is less than, equal to or more than the second.
 * NAN when they measure different things. A bare number beside a size counts bytes. */
double quantity_difference(Quantity a, Quantity b);
/* A number for each text that puts them in order, or NULL unless all measure one thing. */
double *quantity_ranks(Arena *arena, const Strings *texts);

/* Refuses an arm that holds one run twice, since a spread of zero would prove any change. */
#pragma once

#include "sources/source.h"

/* What an arm holds so far. Only `arena` needs a value to begin with. */
typedef struct Repeats {
    Arena *arena;
    Map trials;    /* by a key that says what was measured: the trial that holds it */
    Strings names; /* of the results so far, for naming the original of a copy */
} Repeats;

/*
 * `name` is how the user named the results. Fails when the arm has some of them already. Returns 1,
 * with the reason in `error`, for a folder that is a copy and is to be left out.
 */
int repeats_check(Repeats *repeats, const Results *results, const char *name, size_t trial,
                  Error *error);

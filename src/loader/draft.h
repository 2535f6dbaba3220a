/* Turns the text of one arm into its trials and series. */
#pragma once

#include "loader/state.h"

/* An arm before its series are pooled. */
typedef struct Draft {
    Arm arm;
    const char *long_name; /* for when its name is another arm's too */
    LIST(const SeriesSet *) series;
} Draft;

/* Everything that the draft points to is held by `evidence`. */
int draft_resolve(Draft *draft, Evidence *evidence, Loader *loader, const char *text, Error *error);

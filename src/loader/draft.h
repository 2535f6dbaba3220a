/* Turns the text of one arm into its trials and series. */
#pragma once

#include "loader/state.h"
#include "model/arm_syntax.h"

typedef struct DraftSeries {
    const SeriesSet *set;
    size_t trial;
} DraftSeries;

/* An arm before its series are pooled. */
typedef struct Draft {
    Arm arm;
    const char *long_name; /* for when its name is another arm's too */
    LIST(DraftSeries) series;
} Draft;

int draft_parse(ArmSyntax *syntax, Arena *arena, const char *text, Error *error);
/* Whether a part of an arm names files, which no source is asked for. */
bool draft_is_path(const char *text);

/* Everything that the draft points to is held by `evidence`. */
int draft_resolve(Draft *draft, Evidence *evidence, Loader *loader, const char *text, Error *error);

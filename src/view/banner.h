/* The verdict in one line, which leads the screen and every report. */
#pragma once

#include "view/table.h"

typedef struct Banner {
    const char *label; /* "TRADEOFF", "NO CHANGE" */
    Meaning meaning;
    Strings parts; /* most important first: the reason, total CPU, memory, the work check */
} Banner;

Banner banner_of(Arena *arena, const Contrast *contrast);

Meaning outcome_meaning(Outcome outcome, Gain gain);
/* "3.2% worse", of a geometric mean that is turned so that above zero is worse. */
const char *geomean_phrase(Arena *arena, double change);

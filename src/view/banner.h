/* The verdict in one line, which leads the screen and every report. */
#pragma once

#include "view/meaning.h"

typedef struct Banner {
    const char *label; /* "TRADEOFF", "NO CHANGE" */
    Meaning meaning;
    Strings parts; /* most important first: the reason, total CPU, memory, the work check */
} Banner;

Banner banner_of(Arena *arena, const Contrast *contrast);
/* The label and its meaning alone. */
Banner banner_of_finding(Arena *arena, const Finding *finding);

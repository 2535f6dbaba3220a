/* Says in plain words where a fit's noise came from, and what would settle a doubt. */
#pragma once

#include "analysis/series/fit.h"

#define REMEDY_MORE_RUNS                                                                           \
    "Three runs of each arm (A1+A2+A3), or earlier runs with --history, would tell more."

/* "trials+history" */
const char *wording_basis(Arena *arena, unsigned sources);
/* `members` counts the rows of its suite. */
const char *wording_noise(Arena *arena, const Fit *fit, size_t members);
const char *wording_remedy(Arena *arena, const Fit *fit, double significance);

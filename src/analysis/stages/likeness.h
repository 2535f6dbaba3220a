/* Pairs the pipelines that one arm alone has with the most alike of those of the other. */
#pragma once

#include "analysis/stages/runs.h"

/* Places in the two lists that likeness_pair was given. */
typedef struct Likeness {
    size_t places[SIDE_COUNT];
    size_t shared_stages;
} Likeness;

typedef LIST(Likeness) Likenesses;

/* An execution stands for each pipeline. Two that both have names never pair. */
Likenesses likeness_pair(Arena *arena, const Members models[SIDE_COUNT]);

/* What every step of the analysis of stages works with. */
#pragma once

#include "analysis/side.h"
#include "model/evidence.h"
#include "options/options.h"

typedef struct StageNotes {
    Strings data;           /* repeats dropped, rows rebuilt, executions left out */
    Strings infrastructure; /* lost attempts, retries, stragglers */
    Strings caveats;        /* clauses that the headline must carry, whatever the verdict */
} StageNotes;

typedef struct StageContext {
    Arena *arena;   /* for what the result keeps */
    Arena *scratch; /* for the rest */
    const Arm *arms[SIDE_COUNT];
    const Settings *settings;
    StageNotes *notes;
} StageContext;

/* Each of these notes names its subject, so there is no need to search the list for a repeat. */
#define STAGE_NOTE(context, list, ...)                                                             \
    LIST_PUSH((context)->arena, &(context)->notes->list,                                           \
              arena_printf((context)->arena, __VA_ARGS__))
#define STAGE_CAVEAT(context, ...)                                                                 \
    strings_add((context)->scratch, &(context)->notes->caveats, __VA_ARGS__)

static inline size_t trial_count(const StageContext *context, Side side)
{
    return context->arms[side]->trials.count;
}

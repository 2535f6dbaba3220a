/* Collects one trial's executions from the sources by their ids, each once. */
#pragma once

#include "loader/state.h"

typedef struct Haul {
    Loader *loader;
    Results *found;
    Arena *arena; /* of `found` */
    Map taken;
    Executions before; /* those of the last load */
    Map before_by_id;
    Error *error;
} Haul;

Haul haul_begin(Results *found, Loader *loader, Error *error);
bool haul_has(const Haul *haul, const char *id);
void haul_take(Haul *haul, const Execution *execution);
/* The first source that has an id answers for it. An id that none has is no error. */
int haul_fetch(Haul *haul, const Strings *ids);
/*
 * An execution that was promised and left no rows stays in its arm, which is then incomplete. This
 * adds one, unless the id is there already, with the line of a log that tells of it, or NULL.
 */
void haul_take_rowless(Haul *haul, const char *id, const char *line);

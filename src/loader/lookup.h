/* Finds the executions that ids, `job:` and `log:` name. */
#pragma once

#include "loader/state.h"

/* `parts` are those of one trial. `found` holds the executions. */
int lookup_executions(Results *found, Loader *loader, const Strings *parts, Error *error);
/* What follows "job:", without a final slash. */
const char *lookup_job_text(Arena *arena, const char *part);

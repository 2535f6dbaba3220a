/* Failures that are one fact: fifty executions that died of the same exception. */
#pragma once

#include "analysis/triage/failure.h"

typedef struct FailureGroup {
    Failure example; /* a copy of the first member; it leads, so that a group reads as a failure */
    const char *id;  /* the same after a reload, whoever joins the group */
    LIST(const Failure *) members;
} FailureGroup;

typedef LIST(FailureGroup) FailureGroups;

/* In the order of their first members. Sets each failure's `group`. */
FailureGroups failures_group(Arena *arena, Failures *failures);

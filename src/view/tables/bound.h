/* Holds a row against a filter's bound, such as change>5% or size<=4KB, in the row's own units. */
#pragma once

#include "view/tables/query.h"
#include "view/tables/table.h"

typedef enum BoundCheck {
    BOUND_HOLDS,
    BOUND_FAILS,
    BOUND_UNKNOWN, /* the row has no such figure */
    BOUND_MISFIT,  /* the bound is of another kind, as seconds are to bytes */
} BoundCheck;

BoundCheck bound_check(const Table *table, const Row *row, const QueryTerm *term);

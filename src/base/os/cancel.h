/* Lets another thread, or a signal handler, stop slow work. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct Cancel {
    atomic_bool requested;
} Cancel;

static inline bool cancel_requested(const Cancel *cancel)
{
    return cancel && atomic_load(&cancel->requested);
}

static inline int cancel_check(const Cancel *cancel, Error *error)
{
    return cancel_requested(cancel) ? error_set(error, ERROR_CANCELLED, "interrupted") : 0;
}

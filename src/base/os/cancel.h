/* Lets another thread, or a signal handler, stop slow work. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>

/* The end of the whole program, which waits for the child processes of all its threads. */
typedef struct Shutdown {
    atomic_bool has_begun;          /* every child is to stop */
    atomic_bool is_urgent;          /* the user will not wait while they clean up */
    atomic_int children;            /* how many have not ended yet */
    void (*tell)(const char *line); /* says what is being waited for */
} Shutdown;

typedef struct Cancel {
    atomic_bool requested;
    Shutdown *shutdown; /* may be NULL */
} Cancel;

static inline bool cancel_requested(const Cancel *cancel)
{
    return cancel && atomic_load(&cancel->requested);
}

static inline int cancel_check(const Cancel *cancel, Error *error)
{
    return cancel_requested(cancel) ? error_set(error, ERROR_CANCELLED, "interrupted") : 0;
}

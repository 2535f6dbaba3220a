/* The history on screen, which is read and judged again on request. */
#pragma once

#include "loader/timeline.h"
#include "tui/work/runtime.h"

/* Zeroed, it holds no history. */
typedef struct Chronicle {
    const History *history; /* the last good one */
    Chore *chore;           /* while a newer one is on its way */
    Error error;            /* of the last try, if it failed */
    size_t revision;        /* of the thresholds that were last asked for; see Notebook */
} Chronicle;

/* The history is judged by `given`, with `changed` over it. `loader` must outlive the workers. */
void chronicle_reload(Chronicle *chronicle, Runtime *runtime, const LoaderOptions *loader,
                      const Settings *given, const Assignments *changed);
/* Takes the newer history, if it is done. */
void chronicle_update(Chronicle *chronicle);
void chronicle_close(Chronicle *chronicle);

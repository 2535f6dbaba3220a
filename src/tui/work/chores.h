/* Slow work, off the screen's thread. The screen looks at a chore again only once it is done. */
#pragma once

#include "base/memory/shared.h"
#include "base/os/cancel.h"

#include <pthread.h>

/* Each lane is a thread that does its chores in order, so no kind of work waits for another. */
typedef enum LaneName {
    LANE_FETCH, /* the only one that may call a loader */
    LANE_COMPARE,
    LANE_TABLES,
    LANE_PANES,
    LANE_EXPORT,
    LANE_COUNT,
} LaneName;

typedef struct Chore Chore;
/* It may leave a Shared object in `result`, which the chore then owns. */
typedef int ChoreWork(Chore *chore);

/* Keeps its input in its own arena, and holds what that points to. */
struct Chore {
    Shared shared;
    ChoreWork *work;
    void *input;
    const Cancel *cancel; /* while it runs on a lane; otherwise NULL */
    const void *result;
    int status;
    Error error;

    struct Lane *lane;
    Chore *next;
    bool is_dropped;
    atomic_bool is_done;
};

typedef struct Lane {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_started;
    bool is_closing;
    Chore *queue;
    Chore *running;
    Cancel cancel; /* of the running chore */
} Lane;

/* `input` is zeroed memory of `input_size` bytes. NULL when memory runs out. */
Chore *chore_new(ChoreWork *work, size_t input_size);
/* Chores on one lane run in the order in which they were started. */
void chore_start(Chore *chore, Lane *lane);
/* For work too small to be worth a frame without its result. */
void chore_run_here(Chore *chore);
/* Both accept NULL. */
bool chore_is_done(const Chore *chore);
/* Cancels the chore unless it is done, releases it and sets `*chore` to NULL. */
void chore_drop(Chore **chore);

void lane_init(Lane *lane, Shutdown *shutdown);
/* Waits for the chores that were not dropped. False if the thread still runs after `seconds`. */
bool lane_close(Lane *lane, double seconds);

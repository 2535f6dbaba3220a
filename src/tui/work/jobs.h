/* Slow work, done off the screen's thread. The screen looks at a job again only once it is done. */
#pragma once

#include "base/memory/shared.h"
#include "base/os/cancel.h"

#include <pthread.h>

/* Each lane is a thread that does its jobs in order, so that no kind of work waits for another. */
typedef enum LaneName {
    LANE_FETCH, /* the only one that may call a loader */
    LANE_COMPARE,
    LANE_TABLES,
    LANE_PANES,
    LANE_EXPORT,
    LANE_COUNT,
} LaneName;

typedef struct Job Job;
/* It may leave a Shared object in `result`, which the job then owns. */
typedef int JobWork(Job *job);

/* Keeps its input in its own arena, and holds what that points to. */
struct Job {
    Shared shared;
    JobWork *work;
    void *input;
    const Cancel *cancel; /* while it runs on a lane; otherwise NULL */
    const void *result;
    int status;
    Error error;

    struct Lane *lane;
    Job *next;
    bool is_dropped;
    atomic_bool is_done;
};

typedef struct Lane {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_started;
    bool is_closing;
    Job *queue;
    Job *running;
    Cancel cancel; /* of the running job */
} Lane;

/* `input` is zeroed memory of `input_size` bytes. NULL when memory runs out. */
Job *job_new(JobWork *work, size_t input_size);
/* Jobs on one lane run in the order in which they were started. */
void job_start(Job *job, Lane *lane);
/* For work too small to be worth a frame without its result. */
void job_run_here(Job *job);
/* Both accept NULL. */
bool job_is_done(const Job *job);
/* Cancels the job unless it is done, releases it and sets `*job` to NULL. */
void job_drop(Job **job);

void lane_init(Lane *lane, Shutdown *shutdown);
/* Waits for the jobs that were not dropped. False if the thread still runs after `seconds`. */
bool lane_close(Lane *lane, double seconds);

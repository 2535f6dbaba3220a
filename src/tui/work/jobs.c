#include "tui/work/jobs.h"

#include "base/os/threads.h"
#include "base/os/timestamp.h"
#include "tui/terminal/terminal.h"

#include <assert.h>
#include <math.h>
#include <sys/resource.h>

enum { WORKER_NICENESS = 10 };

Job *job_new(JobWork *work, size_t input_size)
{
    Job *job = SHARED_NEW(Job);
    if (!job)
        return NULL;
    job->work = work;
    job->input = arena_alloc(&job->shared.arena, 1, input_size);
    if (job->input)
        return job;
    shared_release(job);
    return NULL;
}

void job_run_here(Job *job)
{
    job->status = arena_check(&job->shared.arena, &job->error);
    if (!job->status)
        job->status = job->work(job);
    if (!job->status && job->result) {
        if (!shared_hold(job, job->result))
            job->status = error_no_memory(&job->error);
        shared_release(job->result);
    }
    if (job->status)
        job->result = NULL;
    atomic_store(&job->is_done, true);
}

static Job *wait_for_job(Lane *lane, bool *is_dropped)
{
    pthread_mutex_lock(&lane->lock);
    lane->running = NULL;
    while (!lane->queue && !lane->is_closing)
        pthread_cond_wait(&lane->changed, &lane->lock);
    Job *job = lane->running = lane->queue;
    if (job) {
        lane->queue = job->next;
        *is_dropped = job->is_dropped;
    }
    atomic_store(&lane->cancel.requested, false);
    pthread_mutex_unlock(&lane->lock);
    return job;
}

static void *serve(void *payload)
{
    Lane *lane = payload;
    bool is_dropped = false;
    /* On Linux this holds for the thread and those it starts, so keys get a core first. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WORKER_NICENESS);
    for (Job *job; (job = wait_for_job(lane, &is_dropped)); shared_release(job)) {
        if (!is_dropped) {
            job->cancel = &lane->cancel;
            job_run_here(job);
            terminal_wake();
        }
    }
    return NULL;
}

void job_start(Job *job, Lane *lane)
{
    assert(!job->lane && !lane->is_closing);
    if (!lane->is_started && thread_start(&lane->thread, serve, lane, &job->error)) {
        job->status = -1;
        atomic_store(&job->is_done, true);
        terminal_wake();
        return;
    }
    lane->is_started = true;
    job->lane = lane;
    pthread_mutex_lock(&lane->lock);
    Job **last = &lane->queue;
    while (*last)
        last = &(*last)->next;
    *last = shared_retain(job);
    pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->lock);
}

bool job_is_done(const Job *job)
{
    return job && atomic_load(&job->is_done);
}

void job_drop(Job **job)
{
    if (*job && (*job)->lane && !job_is_done(*job)) {
        Lane *lane = (*job)->lane;
        pthread_mutex_lock(&lane->lock);
        (*job)->is_dropped = true;
        if (lane->running == *job)
            atomic_store(&lane->cancel.requested, true);
        pthread_mutex_unlock(&lane->lock);
    }
    shared_release(*job);
    *job = NULL;
}

void lane_init(Lane *lane, Shutdown *shutdown)
{
    *lane = (Lane){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .cancel.shutdown = shutdown};
}

bool lane_close(Lane *lane, double seconds)
{
    if (!lane->is_started)
        return true;
    pthread_mutex_lock(&lane->lock);
    lane->is_closing = true;
    pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->lock);
    double deadline = timestamp_now() + seconds;
    struct timespec until = {(time_t)deadline, (long)(fmod(deadline, 1) * 1e9)};
    return pthread_timedjoin_np(lane->thread, NULL, &until) == 0;
}

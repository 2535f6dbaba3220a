#include "tui/work/chores.h"

#include "base/os/threads.h"
#include "base/os/timestamp.h"
#include "tui/terminal/terminal.h"

#include <assert.h>
#include <math.h>
#include <sys/resource.h>

enum { WORKER_NICENESS = 10 };

Chore *chore_new(ChoreWork *work, size_t input_size)
{
    Chore *chore = SHARED_NEW(Chore);
    if (!chore)
        return NULL;
    chore->work = work;
    chore->input = arena_alloc(&chore->shared.arena, 1, input_size);
    if (chore->input)
        return chore;
    shared_release(chore);
    return NULL;
}

void chore_run_here(Chore *chore)
{
    chore->status = arena_check(&chore->shared.arena, &chore->error);
    if (!chore->status)
        chore->status = chore->work(chore);
    if (!chore->status && chore->result) {
        if (!shared_hold(chore, chore->result))
            chore->status = error_no_memory(&chore->error);
        shared_release(chore->result);
    }
    if (chore->status)
        chore->result = NULL;
    atomic_store(&chore->is_done, true);
}

static Chore *wait_for_chore(Lane *lane, bool *is_dropped)
{
    pthread_mutex_lock(&lane->lock);
    lane->running = NULL;
    while (!lane->queue && !lane->is_closing)
        pthread_cond_wait(&lane->changed, &lane->lock);
    Chore *chore = lane->running = lane->queue;
    if (chore) {
        lane->queue = chore->next;
        *is_dropped = chore->is_dropped;
    }
    atomic_store(&lane->cancel.requested, false);
    pthread_mutex_unlock(&lane->lock);
    return chore;
}

static void *serve(void *payload)
{
    Lane *lane = payload;
    bool is_dropped = false;
    /* On Linux this holds for the thread and those it starts, so keys get a core first. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WORKER_NICENESS);
    for (Chore *chore; (chore = wait_for_chore(lane, &is_dropped)); shared_release(chore)) {
        if (!is_dropped) {
            chore->cancel = &lane->cancel;
            chore_run_here(chore);
            terminal_wake();
        }
    }
    return NULL;
}

void chore_start(Chore *chore, Lane *lane)
{
    assert(!chore->lane && !lane->is_closing);
    if (!lane->is_started && thread_start(&lane->thread, serve, lane, &chore->error)) {
        chore->status = -1;
        atomic_store(&chore->is_done, true);
        terminal_wake();
        return;
    }
    lane->is_started = true;
    chore->lane = lane;
    pthread_mutex_lock(&lane->lock);
    Chore **last = &lane->queue;
    while (*last)
        last = &(*last)->next;
    *last = shared_retain(chore);
    pthread_cond_signal(&lane->changed);
    pthread_mutex_unlock(&lane->lock);
}

bool chore_is_done(const Chore *chore)
{
    return chore && atomic_load(&chore->is_done);
}

void chore_drop(Chore **chore)
{
    if (*chore && (*chore)->lane && !chore_is_done(*chore)) {
        Lane *lane = (*chore)->lane;
        pthread_mutex_lock(&lane->lock);
        (*chore)->is_dropped = true;
        if (lane->running == *chore)
            atomic_store(&lane->cancel.requested, true);
        pthread_mutex_unlock(&lane->lock);
    }
    shared_release(*chore);
    *chore = NULL;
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

#include "base/os/threads.h"

#include <errno.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

enum { MOST_THREADS = 64 };

typedef struct Loop {
    size_t count;
    atomic_size_t next_index;
    atomic_size_t next_worker;
    locale_t locale; /* the caller's, which decides how numbers are read */
    void (*work)(size_t index, size_t worker, void *payload);
    void *payload;
} Loop;

int thread_start(pthread_t *thread, void *(*run)(void *), void *payload, Error *error)
{
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        sigdelset(&blocked, FAULTS[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, payload);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return failure ? error_system(error, "cannot start a thread") : 0;
}

size_t thread_count(size_t requested)
{
    cpu_set_t usable;
    if (requested == 0 && sched_getaffinity(0, sizeof usable, &usable) == 0)
        requested = (size_t)CPU_COUNT(&usable);
    return MIN(MAX(requested, 1), MOST_THREADS);
}

static void *run_loop(void *payload)
{
    Loop *loop = payload;
    uselocale(loop->locale);
    size_t worker = atomic_fetch_add(&loop->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->work(index, worker, loop->payload);
    return NULL;
}

void parallel_for(size_t count, size_t threads,
                  void (*work)(size_t index, size_t worker, void *payload), void *payload)
{
    Loop loop = {.count = count, .locale = uselocale(NULL), .work = work, .payload = payload};
    pthread_t helpers[MOST_THREADS];
    size_t started = 0, wanted = thread_count(threads);
    Error ignored; /* with fewer threads the work is only slower */
    while (started + 1 < wanted && started + 1 < count &&
           thread_start(&helpers[started], run_loop, &loop, &ignored) == 0)
        started++;
    run_loop(&loop);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

/* Threads, and a loop whose turns are spread over the cores. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stddef.h>

/* Starts a thread that leaves signals to the main one. */
int thread_start(pthread_t *thread, void *(*run)(void *), void *payload, Error *error);

/* `requested`, or the usable cores when it is 0. */
size_t thread_count(size_t requested);

/*
 * Calls `work` once for each index below `count`, and returns when all are done. `worker` is below
 * thread_count(threads), and no two running calls share it.
 */
void parallel_for(size_t count, size_t threads,
                  void (*work)(size_t index, size_t worker, void *payload), void *payload);

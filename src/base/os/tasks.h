/* What /proc says of the processes and threads that are alive. */
#pragma once

#include "base/memory/list.h"

#include <sys/types.h>

typedef struct TaskFacts {
    pid_t id;
    pid_t parent;
    pid_t group;
    bool is_runnable; /* it is on a core, or waits only for one */
    char name[16];
} TaskFacts;

typedef LIST(TaskFacts) TaskList;

/* Zombies are left out. Empty when /proc cannot be read. */
TaskList tasks_processes(Arena *arena);
/* How many threads of a process group want a core at this moment. */
size_t tasks_count_runnable(pid_t group);

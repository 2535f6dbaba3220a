/* Stops a child's process group, and gives it time to clean up. */
#pragma once

#include "base/memory/list.h"
#include "base/os/cancel.h"

#include <sys/types.h>

typedef struct ProcessGroup {
    pid_t leader;       /* its id is the group's */
    const char *name;   /* for people */
    int pipes[2];       /* what it prints into, or -1 */
    Shutdown *shutdown; /* may be NULL */
} ProcessGroup;

/* Sends SIGINT, then SIGTERM, then SIGKILL, until no member of the group is left. */
void process_group_stop(const ProcessGroup *group);
/*
 * Sends SIGTERM, then SIGKILL, until a process that adopts orphans has no child left. Appends the
 * names of those that it had.
 */
void process_children_stop(pid_t parent, Arena *arena, Strings *names);

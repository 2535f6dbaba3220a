/* Stops a child's process group, and gives it time to clean up. */
#pragma once

#include "base/os/cancel.h"

#include <sys/types.h>

typedef struct ProcessGroup {
    pid_t leader;       /* not reaped yet, so that no other group can take its id */
    const char *name;   /* for people */
    int pipes[2];       /* what it prints into, or -1 */
    Shutdown *shutdown; /* may be NULL */
} ProcessGroup;

/* Sends SIGINT, then SIGTERM, then SIGKILL, until no member of the group is left. */
void process_group_stop(const ProcessGroup *group);

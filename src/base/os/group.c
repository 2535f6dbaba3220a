#include "base/os/group.h"

#include "base/os/timestamp.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MS = 25 };
#define INTERRUPT_SECONDS 12.0
#define TERMINATE_SECONDS 1.0
/* A wait that is shorter than this needs no message. */
#define QUIET_SECONDS 0.3

/* The kernel's line reads "PID (NAME) STATE PARENT GROUP ...", and a name can hold anything. */
static bool is_living_member(const char *stat_path, pid_t leader)
{
    char line[256] = {0};
    int fd = open(stat_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, line, sizeof line - 1);
    close(fd);
    const char *name_end = strrchr(line, ')');
    if (length <= 0 || !name_end || strncmp(name_end, ") Z", 3) == 0)
        return false;
    const char *group = strchr(name_end + strlen(") S "), ' ');
    return group && strtol(group, NULL, 10) == leader;
}

/*
 * A shell often ends long before the program that it started, so every member counts. kill() cannot
 * tell, since it finds zombies too, and in a container nobody may ever reap those.
 */
static bool is_alive(const ProcessGroup *group)
{
    glob_t paths;
    bool is_found = glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths) != 0;
    for (size_t i = 0; !is_found && i < paths.gl_pathc; i++)
        is_found = is_living_member(paths.gl_pathv[i], group->leader);
    globfree(&paths);
    return is_found;
}

/* A member that prints while it cleans up must not block on a full pipe. */
static void discard_output_and_pause(const ProcessGroup *group)
{
    char unwanted[64 * 1024];
    bool has_read = false;
    for (size_t i = 0; i < 2; i++) {
        struct pollfd stream = {.fd = group->pipes[i], .events = POLLIN};
        has_read |= poll(&stream, 1, 0) > 0 && read(stream.fd, unwanted, sizeof unwanted) > 0;
    }
    if (!has_read)
        poll(NULL, 0, POLL_MS);
}

static void wait_for_clean_up(const ProcessGroup *group)
{
    const Shutdown *shutdown = group->shutdown;
    double began = timestamp_monotonic();
    bool has_told = false;
    while (is_alive(group) && !(shutdown && shutdown->is_urgent)) {
        double waited = timestamp_monotonic() - began;
        if (waited >= INTERRUPT_SECONDS)
            return;
        if (shutdown && shutdown->has_begun && !has_told && waited > QUIET_SECONDS) {
            char line[256];
            (void)snprintf(line, sizeof line,
                           "waiting up to %.0f s for %.120s to clean up; Ctrl-C kills it now",
                           INTERRUPT_SECONDS - waited, group->name);
            shutdown->tell(line);
            has_told = true;
        }
        discard_output_and_pause(group);
    }
}

void process_group_stop(const ProcessGroup *group)
{
    /* Python, and so pytest's teardown and finelog's tunnel, unwinds on no other signal. */
    kill(-group->leader, SIGINT);
    kill(-group->leader, SIGCONT);
    wait_for_clean_up(group);

    kill(-group->leader, SIGTERM);
    double deadline = timestamp_monotonic() + TERMINATE_SECONDS;
    while (is_alive(group) && timestamp_monotonic() < deadline)
        discard_output_and_pause(group);
    kill(-group->leader, SIGKILL);
}

#include "base/os/group.h"

#include "base/os/tasks.h"
#include "base/os/timestamp.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { POLL_MS = 25 };
#define INTERRUPT_SECONDS 12.0
#define TERMINATE_SECONDS 1.0
/* A wait that is shorter than this needs no message. */
#define QUIET_SECONDS 0.3

/*
 * A shell often ends long before the program that it started, so every member counts. kill() cannot
 * tell, since it finds zombies too, and in a container nobody may ever reap those.
 */
static bool is_alive(const ProcessGroup *group)
{
    Arena arena = {0};
    TaskList processes = tasks_processes(&arena);
    bool is_found = processes.count == 0;
    LIST_EACH (process, &processes)
        is_found |= process->group == group->leader;
    arena_free(&arena);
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

void process_children_stop(pid_t parent, Arena *arena, Strings *names)
{
    double began = timestamp_monotonic();
    for (size_t pass = 0;; pass++) {
        double waited = timestamp_monotonic() - began;
        Arena scratch = {0};
        TaskList processes = tasks_processes(&scratch);
        bool is_any_left = false;
        LIST_EACH (process, &processes) {
            if (process->parent != parent)
                continue;
            is_any_left = true;
            if (pass == 0)
                strings_add(arena, names, "%s", process->name);
            kill(process->id, waited < TERMINATE_SECONDS ? SIGTERM : SIGKILL);
        }
        arena_free(&scratch);
        if (!is_any_left || waited > INTERRUPT_SECONDS)
            return;
        poll(NULL, 0, POLL_MS);
    }
}

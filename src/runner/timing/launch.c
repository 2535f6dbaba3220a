#include "runner/timing/launch.h"

#include "base/os/group.h"
#include "base/os/tasks.h"
#include "base/os/timestamp.h"
#include "base/text/text.h"

#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { WAIT_MS = 50, QUOTED_LINES = 15, QUOTED_BYTES = 2000, SUMMARY_CELLS = 160 };

#define GLANCE_MS 3
/* A long command needs fewer glances each second. */
#define GLANCE_SHARE 0.02

static bool is_any_running(const Launch *launch)
{
    LIST_EACH (launcher, &launch->launchers)
        if ((*launcher)->is_running)
            return true;
    return false;
}

/* Sleeps until a launch ends or prints, and deals with it. `watched` has room for every channel. */
static int serve(struct pollfd *watched, const Launchpad *pad, int timeout_ms, Error *error)
{
    struct pollfd *next = watched;
    LIST_EACH (each, &pad->all) {
        const Launcher *launcher = *each;
        *next++ = (struct pollfd){launcher->is_running ? launcher->laps : -1, POLLIN, 0};
        for (Stream stream = 0; stream < STREAM_COUNT; stream++)
            *next++ =
                (struct pollfd){launcher->stopwatch ? launcher->pipes[stream] : -1, POLLIN, 0};
    }
    if (poll(watched, (nfds_t)(next - watched), timeout_ms) <= 0)
        return 0;
    LIST_EACH (launcher, &pad->all) {
        if (watched[1].revents || watched[2].revents)
            launcher_read(*launcher);
        if (watched[0].revents && launcher_finish(*launcher, pad->arena, error))
            return -1;
        watched += 1 + STREAM_COUNT;
    }
    return 0;
}

static int stop_running(const Launch *launch, const Launchpad *pad, Error *error)
{
    int status = 0;
    LIST_EACH (each, &launch->launchers) {
        Launcher *launcher = *each;
        if (!launcher->is_running)
            continue;
        launcher_read(launcher);
        ProcessGroup group = {.leader = launcher_group(launcher),
                              .name = launcher->name,
                              .pipes = {launcher->pipes[0], launcher->pipes[1]},
                              .shutdown = pad->cancel ? pad->cancel->shutdown : NULL};
        process_group_stop(&group);
        /* It may have left its group. */
        kill(group.leader, SIGKILL);
        launcher->has_timed_out = true;
        if (launcher_finish(launcher, pad->arena, error))
            status = -1;
    }
    return status;
}

static int check_wanted(const Launch *launch, const Launchpad *pad, Error *error)
{
    bool is_wanted = pad->on_wait(pad->payload) && !cancel_requested(pad->cancel);
    if (launch->must_be_done)
        is_wanted = !(pad->cancel && pad->cancel->shutdown && pad->cancel->shutdown->is_urgent);
    return is_wanted ? 0 : error_set(error, ERROR_CANCELLED, "interrupted");
}

static void glance(Demand *demand, Launcher *launcher, double seconds)
{
    size_t runnable = tasks_count_runnable(launcher_group(launcher));
    /* A command that ended meanwhile was not idle. */
    if (poll(&(struct pollfd){launcher->laps, POLLIN, 0}, 1, 0) != 0 || kill(launcher->group, 0))
        return;
    demand->glances++;
    demand->idle_glances += runnable == 0;
    demand->seconds += seconds;
    demand->busy += runnable > 0 ? seconds : 0;
    demand->parallel += runnable > 1 ? seconds : 0;
}

static int follow(struct pollfd *watched, const Launch *launch, const Launchpad *pad, Error *error)
{
    double began = timestamp_monotonic();
    double glanced = 0;
    for (;;) {
        if (serve(watched, pad, launch->demand ? GLANCE_MS : WAIT_MS, error))
            return -1;
        if (!is_any_running(launch))
            return 0;
        double elapsed = timestamp_monotonic() - began;
        if (launch->timeout > 0 && elapsed > launch->timeout)
            return stop_running(launch, pad, error);
        if (launch->demand && elapsed - glanced >= fmax(GLANCE_MS / 1e3, GLANCE_SHARE * elapsed)) {
            glance(launch->demand, launch->launchers.items[0], elapsed - glanced);
            glanced = elapsed;
        }
        if (check_wanted(launch, pad, error))
            return -1;
    }
}

int launch_run(const Launch *launch, const Launchpad *pad, Error *error)
{
    struct pollfd *watched = calloc(pad->all.count * (1 + STREAM_COUNT), sizeof *watched);
    if (!watched)
        return error_no_memory(error);
    /* It is counted, so that a second Ctrl-C kills the commands before it ends the program. */
    Shutdown *shutdown = pad->cancel ? pad->cancel->shutdown : NULL;
    if (shutdown)
        shutdown->children++;
    int status = check_wanted(launch, pad, error);
    /* The core that we are on was just chosen for us, and is about to be free. */
    int core = launch->shares_core ? sched_getcpu() : ANY_CORE;
    for (size_t i = 0; status == 0 && i < launch->launchers.count; i++)
        status = launcher_start(launch->launchers.items[i], core, error);
    if (status == 0)
        status = follow(watched, launch, pad, error);
    if (status)
        stop_running(launch, pad, &(Error){0});
    if (shutdown)
        shutdown->children--;
    free(watched);
    return status;
}

int launch_status(const Launcher *launcher)
{
    int status = launcher->lap.wait_status;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

const char *launch_fault(const Launcher *launcher, int usual_status, Arena *arena)
{
    const Lap *lap = &launcher->lap;
    char cause[128];
    if (launcher->has_timed_out)
        return "did not end within --timeout, and was stopped";
    if (lap->start_failure)
        return arena_printf(arena, "could not be started (%s: %s)", launcher->arguments.items[0],
                            strerror_r(lap->start_failure, cause, sizeof cause));
    if (WIFSIGNALED(lap->wait_status))
        return arena_printf(arena, "was killed by signal %d (%s)", WTERMSIG(lap->wait_status),
                            strsignal(WTERMSIG(lap->wait_status)));
    if (launch_status(launcher) != usual_status && usual_status != 0)
        return arena_printf(arena, "ended with status %d, and not %d as before",
                            launch_status(launcher), usual_status);
    if (launch_status(launcher) != usual_status)
        return arena_printf(arena, "ended with status %d", launch_status(launcher));
    if (!lap->has_strays || launcher->allows_strays)
        return NULL;
    const char *names = strings_join(arena, &launcher->strays, ", ");
    return arena_printf(arena,
                        "left child processes running (%s), which were stopped, since their cost "
                        "cannot be measured; start a server in --prepare",
                        *names ? names : "briefly");
}

/* The last lines that hold anything. There are none in what is not text, such as gzip's output. */
static Strings last_lines(const Buffer *printed, Arena *arena)
{
    const char *text = buffer_text(printed);
    const char *end = text + printed->length;
    if (printed->length > QUOTED_BYTES)
        text = end - QUOTED_BYTES;
    while (text < end && (*text & 0xc0) == 0x80)
        text++;
    Strings lines = {0};
    if (memchr(text, 0, (size_t)(end - text)))
        return lines;
    Strings all = text_split(arena, text_hide_tokens(arena, text), '\n');
    LIST_EACH (line, &all)
        if ((*line)[strspn(*line, " \t\r")])
            LIST_PUSH(arena, &lines, *line);
    if (lines.count <= QUOTED_LINES)
        return lines;
    return (Strings){.items = lines.items + lines.count - QUOTED_LINES, .count = QUOTED_LINES};
}

const char *launch_quote(const Launcher *launcher, const char *sentence, Arena *arena)
{
    static const char *const TITLES[] = {"standard output", "standard error"};
    Buffer ends = {0};
    const char *last = "";
    for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
        Strings lines = last_lines(&launcher->printed[stream], arena);
        if (lines.count == 0)
            continue;
        last = *LIST_LAST(&lines);
        buffer_printf(&ends, "\nThe end of its %s:\n  %s", TITLES[stream],
                      strings_join(arena, &lines, "\n  "));
    }
    return arena_printf(arena, "%s%s%.*s%s", sentence, *last ? ": " : "",
                        (int)text_fit(last, SUMMARY_CELLS), last, buffer_move_to(arena, &ends));
}

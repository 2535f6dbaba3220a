/*
 * The stopwatch, `stopwatch FOLDER COMMAND...`, launches its command whenever it is asked to.
 *
 * It is a program of its own, which abscope carries inside itself. Linux counts what a process held
 * before its exec in its peak memory, so only a very small parent can learn a command's own peak.
 */
#include "runner/stopwatch/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STRAY_SECONDS 0.2

/* The child fills this in just before its exec, so that the fork is no part of the figures. */
typedef struct Outset {
    double wall;
    double cpu;
    int failure;
} Outset;

typedef struct Stopwatch {
    const char *folder;
    char **command;
    int null;
    Outset *outset; /* shared with the child */
    bool has_counters;
} Stopwatch;

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* It never runs here. The child inherits it, starts it by its exec, and adds to it at its end. */
static int open_counter(uint64_t event)
{
    struct perf_event_attr wanted = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof wanted,
                                     .config = event,
                                     .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                    PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .disabled = 1,
                                     .inherit = 1,
                                     .enable_on_exec = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A counter that had to share its hardware missed some events, and gives no figure. */
static double close_counter(int fd)
{
    struct {
        uint64_t events;
        uint64_t time_enabled;
        uint64_t time_running;
    } total;
    if (fd < 0)
        return NAN;
    ssize_t length = read(fd, &total, sizeof total);
    close(fd);
    if (length != sizeof total || (double)total.time_running <= 0.99 * (double)total.time_enabled)
        return NAN;
    return (double)total.events;
}

static int pin_to(int core)
{
    if (core == ANY_CORE)
        return 0;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores);
}

/* The search is no cost of the command's. What it does not find is left to execvp. */
static const char *find_program(char *found, size_t size, const char *name)
{
    const char *folders = getenv("PATH");
    while (folders && !strchr(name, '/')) {
        size_t length = strcspn(folders, ":");
        if (folders[0] != '/' || length + strlen(name) + 2 > size)
            break;
        stpcpy(stpcpy(mempcpy(found, folders, length), "/"), name);
        struct stat facts;
        if (stat(found, &facts) == 0 && S_ISREG(facts.st_mode) && access(found, X_OK) == 0)
            return found;
        folders = folders[length] ? folders + length + 1 : NULL;
    }
    return name;
}

static void become_command(const Stopwatch *watch, const char *program, int core)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGINT);
    if (dup2(watch->null, STDIN_FILENO) == 0 && chdir(watch->folder) == 0 && pin_to(core) == 0) {
        watch->outset->cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        watch->outset->wall = seconds_on(CLOCK_MONOTONIC);
        execvp(program, watch->command);
    }
    watch->outset->failure = errno;
    _exit(127);
}

static void add_usage(Lap *lap, const Outset *outset, const struct rusage *usage)
{
    double peak = (double)usage->ru_maxrss * 1024;
    lap->costs[COST_WALL] = seconds_on(CLOCK_MONOTONIC) - outset->wall;
    lap->costs[COST_CPU] += (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
                            (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
    if (peak > lap->costs[COST_MEMORY])
        lap->costs[COST_MEMORY] = peak;
}

/* Every process that the command orphaned has become a child of ours, even a daemon. */
static void collect_strays(Lap *lap, const Outset *outset, bool waits)
{
    double deadline = seconds_on(CLOCK_MONOTONIC) + STRAY_SECONDS;
    struct rusage usage;
    for (pid_t ended; (ended = wait4(-1, NULL, WNOHANG, &usage)) >= 0;) {
        if (ended > 0) {
            if (waits)
                add_usage(lap, outset, &usage);
        } else if (waits && seconds_on(CLOCK_MONOTONIC) < deadline) {
            usleep(200);
        } else {
            lap->has_strays = true;
            return;
        }
    }
}

static bool serve(const Stopwatch *watch, const LapRequest *request)
{
    Lap lap = {0};
    char found[PATH_MAX];
    const char *program = find_program(found, sizeof found, watch->command[0]);
    int instructions = watch->has_counters ? open_counter(PERF_COUNT_HW_INSTRUCTIONS) : -1;
    int cycles = watch->has_counters ? open_counter(PERF_COUNT_HW_CPU_CYCLES) : -1;
    *watch->outset = (Outset){.wall = seconds_on(CLOCK_MONOTONIC)};
    /* vfork is quicker, but would count all of this program in a small command's peak memory. */
    pid_t child = fork();
    if (child == 0)
        become_command(watch, program, request->core);
    if (child < 0)
        return false;
    /* The group must exist before abscope hears of it. */
    setpgid(child, child);
    struct rusage usage;
    if (write(STOPWATCH_REQUESTS, &child, sizeof child) < 0 ||
        wait4(child, &lap.wait_status, 0, &usage) < 0)
        return false;
    add_usage(&lap, watch->outset, &usage);
    collect_strays(&lap, watch->outset, request->waits_for_strays);
    lap.start_failure = watch->outset->failure;
    lap.costs[COST_CPU] -= watch->outset->cpu;
    lap.costs[COST_INSTRUCTIONS] = close_counter(instructions);
    lap.costs[COST_CYCLES] = close_counter(cycles);
    return write(STOPWATCH_LAPS, &lap, sizeof lap) > 0;
}

int main(int count, char **arguments)
{
    if (count < 3)
        return 2;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "abscope-watch");
    Stopwatch watch = {.folder = arguments[1],
                       .command = arguments + 2,
                       .null = open("/dev/null", O_RDONLY | O_CLOEXEC),
                       .outset = mmap(NULL, sizeof(Outset), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    if (watch.outset == MAP_FAILED || fcntl(STOPWATCH_LAPS, F_SETFD, FD_CLOEXEC) < 0)
        return 1;
    watch.has_counters = close(open_counter(PERF_COUNT_HW_INSTRUCTIONS)) == 0;
    for (LapRequest request; read(STOPWATCH_REQUESTS, &request, sizeof request) == sizeof request;)
        if (!serve(&watch, &request))
            return 1;
    return 0;
}

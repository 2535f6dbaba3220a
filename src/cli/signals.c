#include "cli/signals.h"

#include "base/memory/list.h"
#include "cli/output.h"
#include "tui/tui.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const int REQUESTS[] = {SIGINT, SIGTERM, SIGHUP};
static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};

static void tell(const char *line)
{
    output_message("%s", line);
}

static Shutdown ending = {.tell = tell};
static Cancel cancel = {.shutdown = &ending};
static volatile sig_atomic_t received;
static int quit_pipe[2];
static struct sigaction earlier[NSIG];

/* Then the handler from before acts, which under a sanitizer prints the report. */
static void on_fault(int number)
{
    tui_restore_terminal();
    sigaction(number, &earlier[number], NULL);
    (void)raise(number);
}

static void on_request(int number)
{
    int saved = errno;
    if (number == SIGINT && ending.has_begun) {
        /* To end at once would orphan the children. Their threads kill them first. */
        ending.is_urgent = true;
        if (ending.children == 0)
            on_fault(number);
    }
    ending.has_begun = true;
    received = number;
    atomic_store(&cancel.requested, true);
    if (write(quit_pipe[1], "", 1) < 0)
        errno = saved; /* a full pipe is readable already */
}

/* A signal that was ignored, as under nohup, stays so. */
static void catch_all(const int *numbers, size_t count, void (*handler)(int))
{
    for (size_t i = 0; i < count; i++) {
        struct sigaction action = {.sa_handler = handler}, *before = &earlier[numbers[i]];
        if (sigaction(numbers[i], NULL, before) == 0 && before->sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

int signals_install(Error *error)
{
    if (pipe2(quit_pipe, O_CLOEXEC | O_NONBLOCK) < 0)
        return error_system(error, "cannot make a pipe");
    catch_all(REQUESTS, COUNT_OF(REQUESTS), on_request);
    catch_all(FAULTS, COUNT_OF(FAULTS), on_fault);
    /* Both then show as failed writes. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    return 0;
}

const Cancel *signals_cancel(void)
{
    return &cancel;
}

int signals_quit_fd(void)
{
    return quit_pipe[0];
}

bool signals_forgive_interrupt(void)
{
    if (received != SIGINT || ending.is_urgent)
        return !received;
    char bytes[64];
    while (read(quit_pipe[0], bytes, sizeof bytes) > 0)
        continue;
    received = 0;
    ending.has_begun = false;
    atomic_store(&cancel.requested, false);
    return true;
}

void signals_pass_on(void)
{
    if (!received)
        return;
    (void)signal(received, SIG_DFL);
    (void)raise(received);
}

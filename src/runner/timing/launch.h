/* Runs launchers to their end, alone or at once, and says in words how one failed. */
#pragma once

#include "base/os/cancel.h"
#include "runner/timing/launcher.h"

typedef LIST(Launcher *) Launchers;

/* What all the launches of one run share. */
typedef struct Launchpad {
    Arena *arena;
    Launchers all; /* a server that one of them left may print at any time, and must not block */
    const Cancel *cancel;
    /* Called now and then while a launch runs. To return false is to cancel. */
    bool (*on_wait)(void *payload);
    void *payload;
} Launchpad;

/* How many of a command's threads wanted a core, over some glances at it. */
typedef struct Demand {
    size_t glances;
    size_t idle_glances;
    /* Glances grow rarer as a launch goes on, so each stands for the seconds since the last. */
    double seconds;
    double busy;     /* at least one did */
    double parallel; /* several did */
} Demand;

typedef struct Launch {
    Launchers launchers;
    bool shares_core;
    double timeout;    /* seconds; 0 is none */
    bool must_be_done; /* only a second Ctrl-C cancels it */
    Demand *demand;    /* when not NULL, it takes glances at the one launcher */
} Launch;

/* A command that fails is a result. A cancel stops the commands, and is an error. */
int launch_run(const Launch *launch, const Launchpad *pad, Error *error);

/* The latest launch's exit status, or 128 + the signal. */
int launch_status(const Launcher *launcher);
/* "ended with status 3", or NULL when the latest launch went well or ended with `usual_status`. */
const char *launch_fault(const Launcher *launcher, int usual_status, Arena *arena);
/* `sentence` with the last line that the command printed, and then the end of all of it. */
const char *launch_quote(const Launcher *launcher, const char *sentence, Arena *arena);

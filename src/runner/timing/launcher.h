/* Launches a command again and again, through a stopwatch of its own, and keeps what it prints. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"
#include "runner/stopwatch/protocol.h"

#include <sys/types.h>

typedef enum Stream { STREAM_OUTPUT, STREAM_ERRORS, STREAM_COUNT } Stream;

typedef enum Capture {
    CAPTURE_ENDS,   /* of both streams */
    CAPTURE_OUTPUT, /* all of the output, and the end of the errors */
    CAPTURE_NONE,   /* the output is dropped, and the errors join ours */
} Capture;

typedef struct Launcher {
    /* Set by its owner, who leaves the rest zeroed. */
    const char *name; /* for people */
    Strings arguments;
    Strings environment; /* NAME=VALUE, added to ours */
    const char *folder;
    Capture capture;
    bool allows_strays; /* it may leave processes running, such as a server */

    pid_t stopwatch; /* 0 until the first launch */
    int requests;
    int laps;
    int pipes[STREAM_COUNT];

    /* Of the latest launch. */
    bool is_running;
    pid_t group; /* 0 until it is asked for */
    Lap lap;
    bool has_timed_out;
    Strings strays; /* the names of those that were stopped */
    Buffer printed[STREAM_COUNT];
} Launcher;

int launcher_start(Launcher *launcher, int core, Error *error);
/* The process group of the launch that is running. */
pid_t launcher_group(Launcher *launcher);
/* Takes what is waiting in the pipes. */
void launcher_read(Launcher *launcher);
/* Waits for the lap, and stops what the command should not have left running. */
int launcher_finish(Launcher *launcher, Arena *arena, Error *error);
void launcher_close(Launcher *launcher);

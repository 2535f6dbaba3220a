/* Child processes. No shell is involved unless the caller names one. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"
#include "base/os/cancel.h"

typedef struct Process {
    Strings arguments;   /* the first is looked up on the PATH */
    Strings environment; /* NAME=VALUE, added to ours */
    Buffer *output;      /* NULL shares our standard output */
    Buffer *errors;      /* NULL shares our standard error */
    bool discard_output;
    double timeout; /* seconds; 0 is none */
    const Cancel *cancel;
} Process;

typedef struct ProcessResult {
    int status; /* the exit status, or 128 + the signal */
    double cpu_seconds;
    double wall_seconds;
    double peak_bytes;
} ProcessResult;

/*
 * Runs a child to its end, with no standard input, in its own process group. A cancel or a timeout
 * stops the whole group. A status other than 0 is a result, not an error.
 */
int process_run(ProcessResult *result, const Process *process, Error *error);

/* An execution's log lines. They are kept by job, and most of them name no execution. */
#pragma once

#include "sources/finelog/queries/server.h"

typedef struct LogRequest {
    const Execution *execution;
    double from;
    double until;
} LogRequest;

typedef struct LogExcerpt {
    LogLines lines; /* by time */
    bool is_cut;    /* warnings or errors before `whole_from` were left out */
    double whole_from;
} LogExcerpt;

/* The SQL condition for the lines of a job and its children. */
const char *logs_of_job(Arena *arena, const char *job);

/*
 * The last warnings, errors and tracebacks of that time, and the last lines of other kinds. A time
 * that is unknown has no lines.
 */
int logs_fetch(LogExcerpt *excerpt, Arena *arena, Server *server, const LogRequest *request,
               Error *error);

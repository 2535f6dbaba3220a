/* Finds the lines that matter in a job's log. */
#pragma once

#include "analysis/triage/failure.h"

/* What the log says about a failure. Each text is one of its lines, or NULL. */
typedef struct LogClues {
    const char *memory;       /* names an OOM or a SIGKILL */
    const char *exception;    /* the last line of a traceback */
    const char *gave_up;      /* the coordinator, on a shard that kept failing */
    const char *lost_workers; /* the coordinator, on workers that vanished */
    const char *waiting;      /* the coordinator, on having no worker, after the last row */
    size_t lines_left_out;
} LogClues;

/* Fills in the failure's `logs` and `error_line`, given its execution and shards. */
LogClues triage_read_log(Failure *failure, Arena *arena, const Stage *stage);

/*
 * Picks the lines about one shard, with their tracebacks, out of a job's log. Returns the index of
 * the line that best names its error, or 0.
 */
size_t triage_shard_logs(LogLines *out, Arena *arena, const LogLines *logs, const Shard *shard);

/* Moves the start of an excerpt back, so that it does not begin inside a traceback. */
size_t log_excerpt_start(const LogLines *logs, size_t first);

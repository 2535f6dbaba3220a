/* Why a stage failed or stopped. */
#pragma once

#include "analysis/stages/runs.h"

/* Adds a Failure for each failed or stopped stage: the treatment's first, abandoned ones last. */
void triage_failures(const StageContext *context, const ExecutionRuns *runs);

/* What the log says about a failure. Each text is one of its lines, or NULL. */
typedef struct LogClues {
    const char *memory;       /* names an OOM or a SIGKILL */
    const char *exception;    /* the last line of a traceback */
    const char *gave_up;      /* the coordinator, on a shard that kept failing */
    const char *lost_workers; /* the coordinator, on workers that vanished */
    size_t lines_left_out;
} LogClues;

/* Fills in the failure's `logs` and `error_line`, given its execution and shards. */
LogClues triage_read_log(Failure *failure, Arena *arena, const Stage *stage);

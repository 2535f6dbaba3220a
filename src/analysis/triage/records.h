/*
 * Reads one execution's part of a log as records: a line together with the traceback that follows
 * it, which other tasks' lines may interrupt.
 */
#pragma once

#include "analysis/triage/owners.h"

/* Logs and rows come from different clocks, and a failure is logged after its row. */
#define LOG_SECONDS_BEFORE 2
#define LOG_SECONDS_AFTER 60

/* How well a line names the error. The last of the best is chosen. */
typedef enum Rank {
    RANK_UNSEEN,
    RANK_FOREIGN,
    RANK_SKIPPED,
    RANK_CONTEXT,
    RANK_TROUBLE,
    RANK_EXCEPTION,
    RANK_MEMORY,
    RANK_OWN_EXCEPTION,
} Rank;

typedef struct LogRecord {
    LIST(size_t) lines;
    int shard; /* the one that it is about */
    bool is_trouble;
} LogRecord;

typedef struct LogRecords {
    Arena scratch;
    const LogLines *log;
    LogOwners owners;
    double from;
    double until;
    size_t next;
    Rank *ranks;      /* one a line */
    LogRecord record; /* the current one */
} LogRecords;

/* Over the time of the attempts, and of `row`, which is the stage's or NULL. */
LogRecords records_open(const LogLines *log, const Execution *execution, const Attempt *attempts,
                        size_t count, const StageRow *row);
/* Moves to the execution's next record. False after the last. */
bool records_next(LogRecords *records);
/* Keeps the current record, and ranks its lines. `is_own` says that it is of the shard sought. */
void records_keep(LogRecords *records, bool is_own);
/* Copies the lines that were kept, and returns the place of the best among them. */
size_t records_close(LogLines *out, Arena *arena, LogRecords *records);

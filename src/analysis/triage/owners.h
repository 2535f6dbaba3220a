/*
 * Executions that share a pool share its log, and a traceback names none of them. It is placed by
 * the line in which the coordinator reports it, since that line does name one.
 */
#pragma once

#include "model/execution.h"

typedef struct Mention Mention;

/* One execution's view of a log. */
typedef struct LogOwners {
    const LogLines *log;
    Mention *mentions; /* one a line; NULL when memory ran out */
    double from;       /* the time in which the execution was at work */
    double until;
} LogOwners;

LogOwners log_owners_read(Arena *arena, const LogLines *log, const char *execution, double from,
                          double until);
/* Whether the line's own text names another execution, and not this one. */
bool log_line_names_other(const LogOwners *owners, size_t index);
/* Whether the record that begins at this line, about this shard or none, is another's. */
bool log_record_is_of_other(const LogOwners *owners, size_t first, int shard, bool is_trouble);

/* Collects Zephyr's rows in any order, drops repeats, and reduces them to executions. */
#pragma once

#include "model/pending.h"
#include "model/side_rows.h"

typedef LIST(const Execution *) Executions;

/* A zeroed RowSet is empty. It copies all text. Running out of memory shows in row_set_finish. */
typedef struct RowSet {
    Arena arena;
    LIST(PendingExecution *) executions;
    Map by_id;
    LogLines logs;
    SideRows side; /* in `arena` */
} RowSet;

/* Of two rows for one stage, the later by time, then `seq`, then arrival, wins. */
void row_set_add_stage(RowSet *rows, const char *id, const char *stage, const StageRow *row,
                       double seq);
void row_set_add_worker(RowSet *rows, const char *id, const char *stage, const WorkerRow *row);
/* For worker rows that a server has reduced already. */
void row_set_add_attempt(RowSet *rows, const char *id, const char *stage, const Attempt *attempt);
void row_set_add_execution(RowSet *rows, const ExecutionRow *row);
/* With a NULL id, the line goes to the executions that its key and time fit. */
void row_set_add_log(RowSet *rows, const char *id, const LogLine *line);
/* A sign of life of an execution that the set has already. */
void row_set_add_heard(RowSet *rows, const char *id, double time);
void row_set_add_note(RowSet *rows, const char *id, const char *note);

/*
 * Appends the executions, in the order first seen, to a list in the arena of `owner`, a Shared
 * object that then holds them. More rows may be added afterwards, and it may be called again.
 */
int row_set_finish(Executions *out, void *owner, RowSet *rows, double as_of, Error *error);
void row_set_free(RowSet *rows);

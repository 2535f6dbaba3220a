/* Private to the RowSet: rows as they arrived, and the steps that finish them. */
#pragma once

#include "model/row_set.h"

#include <math.h>

typedef struct PendingWorker {
    WorkerRow row;
    size_t arrival;
} PendingWorker;

typedef struct PendingStage {
    Stage stage;
    double seq; /* of stage.row */
    LIST(PendingWorker) workers;
} PendingStage;

typedef struct PendingExecution {
    ExecutionRow row;
    LIST(PendingStage) stages;
    Map by_name;
    LogLines logs;
    Strings notes;
} PendingExecution;

/* Unknown comes first. */
static inline int compare_figures(double a, double b)
{
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

/* Fills in the stage's attempts and samples. Sorts the pending worker rows. */
void attempts_reduce(Stage *stage, Arena *arena, PendingStage *pending);

/* Gives each execution the lines that its job wrote while it ran. */
int job_logs_assign(Execution **executions, size_t count, const LogLines *lines, Error *error);
void job_logs_sort(LogLines *lines, Arena *arena);

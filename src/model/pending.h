/* An execution's rows as they arrived, and the step that makes an Execution of them. */
#pragma once

#include "base/memory/map.h"
#include "model/attempts.h"

/* A row of zephyr.execution. Any text but the id may be NULL. */
typedef struct ExecutionRow {
    const char *id;
    const char *root_job;
    const char *coordinator_job;
    const char *stages_json;
    double input_shards; /* 0 or NAN when unknown */
    double time;
} ExecutionRow;

typedef struct PendingExecution {
    ExecutionRow row;
    LIST(PendingStage) stages;
    Map by_name;
    double heard;
    LogLines logs;
    Strings notes;
} PendingExecution;

void pending_finish(Execution *execution, PendingExecution *pending, double as_of);

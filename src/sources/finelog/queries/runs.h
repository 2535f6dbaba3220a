/* Lists executions. It reads stage rows, and a summary of worker rows where those leave a gap. */
#pragma once

#include "sources/finelog/queries/server.h"

/* What the last listing knew. An execution that had ended is not asked about again. */
typedef struct ListedRuns {
    Shared shared;
    Executions executions;
    Map by_id;
    TaskEvents driver_events;
} ListedRuns;

/* Adds these executions to the list, and replaces `*listing`, which may be NULL. */
int runs_list(RunList *list, const ListedRuns **listing, Server *server, const Strings *ids,
              Error *error);

/* What the steps of one load from a server share. */
#pragma once

#include "sources/finelog/queries/outlines.h"
#include "sources/finelog/queries/side.h"

typedef struct Load {
    const Wants *wants;
    const Watch *before; /* empty for a first load */
    bool trusts_marks;   /* the server has not been away since, so its `seq` has only grown */
    Watch *watch;
    double as_of;

    Arena *arena; /* the server's scratch */
    QueryBatch batch;
    RowSet rows;
    Outlines outlines;
    SideTables side;

    Strings known; /* the ids that the server is known to have */
    Map is_known;
    Map known_by_stamp;
    Strings baseline;   /* the ids of its first trial */
    Doubles newest_seq; /* of the worker rows, for the executions that have new ones */
    Map newest_by_id;
} Load;

/* What an earlier load had of an execution that may have changed since; or NULL. */
static inline const Watched *load_open_before(const Load *load, const char *id)
{
    const Watched *before = watch_find(load->before, id);
    bool is_open = before && before->execution && !isnan(before->execution->updated) &&
                   !execution_is_final(before->execution);
    return is_open && load->trusts_marks ? before : NULL;
}

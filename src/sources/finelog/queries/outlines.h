/* Brings in zephyr.execution and zephyr.stage, which have a few rows an execution. */
#pragma once

#include "sources/finelog/queries/batch.h"

/* Only `rows` and `arena` need values to begin with. A row that comes twice is taken once. */
typedef struct Outlines {
    RowSet *rows;
    Arena *arena;
    Need need;
    const char **failure;
    Map stage_rows;
    Map planned;
    bool has_sought_stamps;
    double plan_seq; /* the highest that came by job */
} Outlines;

void outlines_ask(QueryBatch *batch, Outlines *outlines, const Strings *ids);
/* Of the executions whose ids end with these stamps. */
void outlines_ask_by_stamp(QueryBatch *batch, Outlines *outlines, const Strings *stamps);
/* Of the executions whose row of zephyr.execution meets the condition. */
void outlines_ask_by_job(QueryBatch *batch, Outlines *outlines, const char *condition);
/* For the ids that have no plan yet, looks long before their time, in case a clock was wrong. */
void outlines_ask_early(QueryBatch *batch, Outlines *outlines, const Strings *ids);

/* How many shards the stages of an outline have, or are likely to have. */
size_t outline_shards(const Execution *outline);

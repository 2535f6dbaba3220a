/* Shards as one arm ran them. Each leads to its attempts, its memory and its log. */
#pragma once

#include "view/tables/row.h"

/* All those of an ExecutionPair, which is its parent. */
extern const View shard_view;
/* Those of one ShardMatch, which is its parent: a row for each arm and trial. */
extern const View shard_run_view;

typedef enum Urgency {
    URGENCY_NONE,
    URGENCY_UNFINISHED,
    URGENCY_RETRIED,
    URGENCY_STRAGGLER,
    URGENCY_LOST,
    URGENCY_FAILED,
} Urgency;

Urgency shard_urgency(const Shard *shard);
void cell_shard_state(Cell *cell, const Shard *shard);
/* The rows that a reducer got, against the median of its execution; empty when unknown. */
void cell_rows_skew(Cell *cell, const ExecutionPair *pair, const Shard *shard);
void show_shard_index(Cell *cell, const Place *at);

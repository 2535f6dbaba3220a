/* One stage's figures, from its stage row or, where that is lost, from its shards' rows. */
#pragma once

#include "analysis/stages/tally.h"
#include "base/memory/map.h"

/* The shard counts that stages of each name had, in either arm. */
typedef struct Widths {
    Arena *arena;
    Map stated;  /* by pipeline, stage and the count in a stage row */
    Map highest; /* by pipeline and stage */
} Widths;

void widths_learn(Widths *widths, const Execution *execution);
/* The number of shards that the stage's row states, or NAN. */
double stated_width(const Stage *stage);

/* `is_followed` says that a later stage has rows, and `is_last` that none was even planned. */
void stage_run_measure(StageRun *run, Widths *widths, bool is_followed, bool is_last);
/* For a stage that must have run, though it left no rows. */
void stage_run_mark_lost(StageRun *run);

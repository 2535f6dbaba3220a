/* Tells which executions of different trials read the same input. Start order has no say. */
#pragma once

#include "analysis/stages/tally.h"

/*
 * Numbers the inputs of one stage's runs, and returns how many there are. Each run has a column,
 * which stands for its trial; a column's runs are adjacent. Runs that read the same get the same
 * number, but never two of one column. A run whose partner is in doubt gets a number of its own.
 */
size_t stage_runs_match(size_t *inputs, Arena *scratch, const StageRun *const *runs,
                        const size_t *columns, size_t count);

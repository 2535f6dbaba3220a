/* Gives an execution without a plan the stages that others of its pipeline show it to lack. */
#pragma once

#include "analysis/stages/runs.h"

/* `members` are one pipeline's executions in each arm. */
void gaps_fill(const StageContext *context, const Members members[SIDE_COUNT]);

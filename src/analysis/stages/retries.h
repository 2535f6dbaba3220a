/* Tells the executions that Zephyr ran again, which are in no sum, from those that count. */
#pragma once

#include "analysis/stages/runs.h"

/* `members` are one pipeline's executions in each arm, by trial and then by age. */
void retries_mark_abandoned(const StageContext *context, const Members members[SIDE_COUNT]);

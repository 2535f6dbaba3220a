/* Finds the earlier runs that --history names, or a server has. They teach the noise. */
#pragma once

#include "loader/draft.h"

/* Whether the value of --history, which may be NULL, is written as an arm is. */
bool history_is_arm(const char *text);

/* Takes the earlier executions that a server found unasked. Its notes go to the baseline. */
int history_take_found(Draft *history, Draft *baseline, Evidence *evidence, const Results *found,
                       Error *error);

/* Leaves `history` zeroed when none is named. Runs that one of the arms has are left out. */
int history_resolve(Draft *history, Evidence *evidence, Loader *loader, const Draft *arms,
                    size_t arm_count, Error *error);

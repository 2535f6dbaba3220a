/* Finds the earlier runs that --history names. They teach the noise, and are in no arm. */
#pragma once

#include "loader/draft.h"

/* Leaves `history` zeroed when none is named. Runs that one of the arms has are left out. */
int history_resolve(Draft *history, Evidence *evidence, Loader *loader, const Draft *arms,
                    size_t arm_count, Error *error);

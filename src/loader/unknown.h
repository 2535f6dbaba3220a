/* What becomes of a run or a job that no source has. */
#pragma once

#include "loader/state.h"

/* Notes, and returns, whether the loader waits for a server to get it. */
bool unknown_may_come(Loader *loader);
/* Always fails, with the nearest name that there is. */
int unknown_refuse(Loader *loader, IdMatch match, const char *text, Error *error);

/* Finds the ids of the newest executions, and those of the newest jobs. */
#pragma once

#include "sources/finelog/queries/server.h"

/* These append to a list in the scratch arena, and tell `list` what they left out. */
int ids_newest(Strings *ids, RunList *list, Server *server, size_t wanted, Error *error);
/* An execution of no known job counts as one. `search` may be empty. */
int ids_of_newest_jobs(Strings *ids, RunList *list, Server *server, const char *search,
                       size_t pages, Error *error);

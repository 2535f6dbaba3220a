/* The run list. It reads stage rows, and a summary of worker rows where those leave a gap. */
#pragma once

#include "sources/finelog/queries/server.h"

int runs_list(RunList *list, Server *server, size_t pages, Error *error);

/* Brings in zephyr.worker, reduced by the server to about one row an attempt. */
#pragma once

#include "sources/finelog/queries/server.h"

int attempts_fetch(RowSet *rows, Server *server, const char *const *ids, size_t count,
                   Error *error);

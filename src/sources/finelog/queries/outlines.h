/* Brings in zephyr.execution and zephyr.stage, which have a few rows an execution. */
#pragma once

#include "sources/finelog/queries/server.h"

int outlines_fetch(RowSet *rows, Server *server, const Strings *ids, Error *error);

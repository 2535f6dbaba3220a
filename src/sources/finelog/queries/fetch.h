/* Fetches whole executions: their stages, their attempts, and the detail of their failures. */
#pragma once

#include "sources/finelog/queries/server.h"

int fetch_executions(Results *results, Server *server, const Strings *ids, Error *error);

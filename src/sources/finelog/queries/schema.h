/* Tables appear on their first write, and gain columns over time: use what is there. */
#pragma once

#include "sources/finelog/queries/server.h"

/* Fills the server's `from`, asking it where need be. Every other query needs that. */
int schema_prepare(Server *server, Error *error);

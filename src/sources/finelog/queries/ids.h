/* Finds execution ids: the newest, those like a text, and a job's. */
#pragma once

#include "sources/finelog/queries/server.h"

/* These append to a list in the scratch arena. */
int ids_newest(Strings *ids, bool *has_older, Server *server, size_t wanted, Error *error);
int ids_matching(Strings *ids, Server *server, const char *text, Error *error);
int ids_of_job(Strings *ids, Server *server, const char *job, Error *error);

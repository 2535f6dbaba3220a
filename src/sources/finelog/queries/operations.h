/* The work behind each of the source's operations. The server's schema is prepared already. */
#pragma once

#include "sources/finelog/queries/server.h"

int runs_list(RunList *list, Server *server, size_t pages, Error *error);

/* These append to a list in the scratch arena. */
int ids_newest(Strings *ids, bool *has_older, Server *server, size_t wanted, Error *error);
int ids_matching(Strings *ids, Server *server, const char *text, Error *error);
int ids_of_job(Strings *ids, Server *server, const char *job, Error *error);

int fetch_executions(Results *results, Server *server, const Strings *ids, Error *error);
/* Adds log lines and failed shards' memory samples, if the execution failed or stopped. */
int detail_add_to_failure(Execution *execution, Server *server, Error *error);
int detail_of_shard(ShardDetail *detail, Server *server, const Execution *execution,
                    const Stage *stage, int shard, Error *error);

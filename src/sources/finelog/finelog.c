#include "sources/finelog/finelog.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "base/text/url_token.h"
#include "model/job_list.h"
#include "sources/finelog/queries/detail.h"
#include "sources/finelog/queries/fetch.h"
#include "sources/finelog/queries/ids.h"
#include "sources/finelog/queries/runs.h"
#include "sources/finelog/queries/schema.h"
#include "sources/finelog/transport/command.h"
#include "sources/finelog/transport/rpc.h"

#include <limits.h>
#include <stdlib.h>

#define COMMAND_PREFIX "finelog:"

static Server *server_of(Source *source)
{
    return (Server *)source;
}

/* Ends every operation. */
static int finish(Server *server, int status, Error *error)
{
    if (status == 0)
        status = arena_check(&server->scratch, error);
    arena_free(&server->scratch);
    arena_free(&server->answer.arena);
    if (status == 0)
        return 0;
    /* It may come back from a restart with other tables. */
    memset(server->schemas, 0, sizeof server->schemas);
    return error->kind == ERROR_CANCELLED ? -1 : error_prefix(error, "%s", server->source.label);
}

static int list_runs(RunList *list, Source *source, size_t pages, Error *error)
{
    Server *server = server_of(source);
    int status = schema_prepare(server, error);
    if (status == 0)
        status = runs_list(list, server, pages, error);
    return finish(server, status, error);
}

static int find_ids(Strings *ids, Arena *arena, Source *source, IdMatch match, const char *text,
                    Error *error)
{
    Server *server = server_of(source);
    Strings found = {0};
    int status = schema_prepare(server, error);
    if (status == 0 && *text && match == MATCH_JOB)
        status = ids_of_job(&found, server, job_parse_name(&(double){0}, arena, text), error);
    else if (status == 0 && *text)
        status = ids_matching(&found, server, text, error);
    if (status == 0)
        strings_add_all(arena, ids, &found);
    return finish(server, status, error);
}

static int fetch(Results *results, Source *source, const Strings *ids, Error *error)
{
    Server *server = server_of(source);
    int status = schema_prepare(server, error);
    if (status == 0)
        status = fetch_executions(results, server, ids, error);
    return finish(server, status, error);
}

static int fetch_shard(ShardDetail *detail, Source *source, const Execution *execution,
                       const Stage *stage, int shard, Error *error)
{
    Server *server = server_of(source);
    int status = schema_prepare(server, error);
    if (status == 0)
        status = detail_of_shard(detail, server, execution, stage, shard, error);
    return finish(server, status, error);
}

static void free_source(Source *source)
{
    Server *server = server_of(source);
    if (server->transport)
        server->transport->free(server->transport);
    free(server);
}

static const SourceOps operations = {
    .list_runs = list_runs,
    .find_ids = find_ids,
    .fetch = fetch,
    .fetch_shard = fetch_shard,
    .free = free_source,
};

static bool is_url(const char *text)
{
    return strncasecmp(text, "http://", strlen("http://")) == 0 ||
           strncasecmp(text, "https://", strlen("https://")) == 0;
}

static bool holds_token(const char *text)
{
    char copy[PATH_MAX];
    text_copy(copy, sizeof copy, text);
    return url_token_hide(copy);
}

bool finelog_is_address(const char *text)
{
    if (is_url(text) || text_starts_with(text, COMMAND_PREFIX))
        return true;
    /* Taken for a path or an arm, a mistyped URL would be shown with its secrets. */
    return (strstr(text, "://") || holds_token(text)) && !file_exists(text);
}

int finelog_open(Source **out, const char *address, const SourceOptions *options, Error *error)
{
    bool is_command = text_starts_with(address, COMMAND_PREFIX) && !holds_token(address);
    if (!is_command && !is_url(address))
        return error_set(error, ERROR_USAGE, "a server is http://..., https://... or finelog:NAME");
    Server *server = calloc(1, sizeof *server);
    if (!server)
        return error_no_memory(error);
    int status;
    if (is_command)
        status = command_open(&server->transport, address + strlen(COMMAND_PREFIX), options, error);
    else
        status = rpc_open(&server->transport, address, options, error);
    if (status < 0) {
        free_source(&server->source);
        return -1;
    }
    server->source = (Source){
        .ops = &operations,
        .label = server->transport->label,
        .argument = server->transport->argument,
        .is_live = true,
    };
    *out = &server->source;
    return 0;
}

#include "sources/finelog/transport/rpc.h"

#include "base/json/writer.h"
#include "base/os/timestamp.h"
#include "sources/finelog/transport/child.h"
#include "sources/finelog/transport/rpc_response.h"
#include "sources/finelog/transport/token.h"
#include "sources/finelog/transport/url.h"

#include <ctype.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* An answer may hold 64 MiB, and a row of attempts takes about 200 bytes. */
enum { COMFORTABLE_ROWS = 50000, MOST_ROWS = 200000, LONGEST_SQL = 1 << 20 };
enum { MOST_RETRIES = 4, CANCEL_POLL_MS = 25 };
#define DEFAULT_TIMEOUT 30.0
#define FIRST_PAUSE_SECONDS 0.5

typedef struct Rpc {
    Transport transport;
    Arena arena;
    Http *lanes[TRANSPORT_LANES];
    HttpRequest request; /* all but its body and token */
    Strings token_command;
    pthread_mutex_t credentials; /* guards the token, and the secrets that it adds to */
    Buffer token_header;
} Rpc;

/* The header lives in `scratch`. Whichever lane comes first runs the command. */
static int find_token(const char **header, Rpc *rpc, Arena *scratch, Error *error)
{
    int status = 0;
    pthread_mutex_lock(&rpc->credentials);
    if (!rpc->token_header.length)
        status = token_fetch_header(&rpc->token_header, &rpc->transport.secrets,
                                    &rpc->token_command, rpc->request.cancel, error);
    *header = arena_strdup(scratch, buffer_text(&rpc->token_header));
    pthread_mutex_unlock(&rpc->credentials);
    return status;
}

/* The other lane may have renewed it already. */
static void forget_token(Rpc *rpc, const char *header)
{
    pthread_mutex_lock(&rpc->credentials);
    if (strcmp(header, buffer_text(&rpc->token_header)) == 0)
        buffer_free(&rpc->token_header);
    pthread_mutex_unlock(&rpc->credentials);
}

static int post(HttpResponse *response, Rpc *rpc, size_t lane, Arena *scratch, const char *body,
                Error *error)
{
    HttpRequest request = rpc->request;
    request.body = body;
    request.headers = (Strings){0};
    strings_add_all(scratch, &request.headers, &rpc->request.headers);
    const char *token = "";
    if (rpc->token_command.count) {
        if (find_token(&token, rpc, scratch, error) < 0)
            return -1;
        LIST_PUSH(scratch, &request.headers, token);
    }
    if (arena_check(scratch, error) < 0 ||
        http_post(response, rpc->lanes[lane], &request, error) < 0)
        return -1;
    if (rpc_response_wants_login(response))
        forget_token(rpc, token);
    return 0;
}

static int pause_until(double time, const Cancel *cancel, Error *error)
{
    while (!cancel_requested(cancel) && timestamp_monotonic() < time)
        poll(NULL, 0, CANCEL_POLL_MS);
    return cancel_check(cancel, error);
}

/*
 * An expired token is renewed once. A server that is restarting is asked again after ever longer
 * pauses, as long as the timeout allows.
 */
static int post_patiently(HttpResponse *response, Rpc *rpc, size_t lane, Arena *scratch,
                          const char *body, Error *error)
{
    double deadline = timestamp_monotonic() + rpc->request.timeout;
    bool may_renew = rpc->token_command.count > 0;
    for (int retries = 0;; buffer_free(&response->body)) {
        if (post(response, rpc, lane, scratch, body, error) < 0)
            return -1;
        if (may_renew && rpc_response_wants_login(response)) {
            may_renew = false;
            continue;
        }
        double pause = fmax(ldexp(FIRST_PAUSE_SECONDS, retries), response->retry_after);
        double next_try = timestamp_monotonic() + pause;
        if (response->status != HTTP_UNAVAILABLE || ++retries > MOST_RETRIES || next_try > deadline)
            return 0;
        if (pause_until(next_try, rpc->request.cancel, error) < 0)
            return -1;
    }
}

static const char *query_body(Arena *arena, const char *sql)
{
    Buffer body = {0};
    JsonWriter writer = {.out = &body};
    json_begin_object(&writer, NULL);
    json_write_string(&writer, "sql", sql);
    json_end_object(&writer);
    return buffer_move_to(arena, &body);
}

static int rpc_query(Answer *answer, Transport *transport, size_t lane, const char *sql,
                     Error *error)
{
    Rpc *rpc = (Rpc *)transport;
    const char *body = query_body(&answer->arena, sql);
    HttpResponse response = {0};
    int status = post_patiently(&response, rpc, lane, &answer->arena, body, error);
    pthread_mutex_lock(&rpc->credentials);
    if (status == 0)
        status = rpc_response_read(answer, &response, &transport->secrets, error);
    pthread_mutex_unlock(&rpc->credentials);
    buffer_free(&response.body);
    return status;
}

static void rpc_free(Transport *transport)
{
    Rpc *rpc = (Rpc *)transport;
    for (size_t lane = 0; lane < TRANSPORT_LANES; lane++)
        http_free(rpc->lanes[lane]);
    pthread_mutex_destroy(&rpc->credentials);
    buffer_free(&rpc->token_header);
    arena_free(&transport->secrets.arena);
    arena_free(&rpc->arena);
    free(rpc);
}

static int add_header(Rpc *rpc, const char *header, Error *error)
{
    size_t name = 0;
    while (isalnum((unsigned char)header[name]) || (header[name] && strchr("-_.", header[name])))
        name++;
    const char *value = header[name] == ':' ? header + name + 1 : "";
    value += strspn(value, " \t");
    if (!name || !*value || strpbrk(value, "\r\n"))
        return error_set(error, ERROR_USAGE, "--header must be one line, as in 'Name: value'");
    secrets_add(&rpc->transport.secrets, value);
    if (strchr(value, ' '))
        secrets_add(&rpc->transport.secrets, strrchr(value, ' ') + 1);
    LIST_PUSH(&rpc->arena, &rpc->request.headers, header);
    return 0;
}

static int prepare(Rpc *rpc, const char *address, const SourceOptions *options, Error *error)
{
    Arena *arena = &rpc->arena;
    Url url;
    if (url_parse(&url, arena, &rpc->transport.secrets, address, error) < 0)
        return -1;
    rpc->transport.label = arena_printf(arena, "finelog %s", url.place);
    rpc->transport.argument = url.shown;
    rpc->request = (HttpRequest){
        .url = arena_printf(arena, "%s/finelog.stats.StatsService/Query", url.base),
        .skips_proxy = url.is_loopback,
        .timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT,
        .cancel = options->cancel,
    };
    LIST_PUSH(arena, &rpc->request.headers, "Content-Type: application/json");
    if (url.login)
        LIST_PUSH(arena, &rpc->request.headers, url.login);
    LIST_EACH (header, &options->headers)
        if (add_header(rpc, *header, error) < 0)
            return -1;
    if (options->token_command && child_split(&rpc->token_command, arena, options->token_command,
                                              "--token-command", error) < 0)
        return -1;
    for (size_t lane = 0; lane < TRANSPORT_LANES; lane++)
        if (!(rpc->lanes[lane] = http_new()))
            return error_no_memory(error);
    return arena_check(arena, error);
}

int rpc_open(Transport **out, const char *url, const SourceOptions *options, Error *error)
{
    Rpc *rpc = calloc(1, sizeof *rpc);
    if (!rpc)
        return error_no_memory(error);
    rpc->transport = (Transport){
        .query = rpc_query,
        .free = rpc_free,
        .comfortable_rows = COMFORTABLE_ROWS,
        .most_rows = MOST_ROWS,
        .longest_sql = LONGEST_SQL,
    };
    pthread_mutex_init(&rpc->credentials, NULL);
    *out = &rpc->transport;
    return prepare(rpc, url, options, error);
}

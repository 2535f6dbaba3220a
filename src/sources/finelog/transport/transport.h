/* A way to run SQL on a finelog server. */
#pragma once

#include "sources/finelog/answer.h"
#include "sources/finelog/transport/secrets.h"
#include "sources/source.h"

typedef struct Transport Transport;

/* The first member of each kind of transport. */
struct Transport {
    /* An error gives the cause without the server's name, and may set the answer's refusal. */
    int (*query)(Answer *answer, Transport *transport, const char *sql, Error *error);
    void (*free)(Transport *transport);
    const char *label;
    const char *argument;
    size_t comfortable_rows;  /* the size of answer to aim for */
    double describe_interval; /* seconds before asking again about a missing table or column */
    Secrets secrets;
};

/* Once these set `*out`, the caller frees it, even after a failure. */

/* Connect RPC over HTTP, for a URL. */
int rpc_open(Transport **out, const char *url, const SourceOptions *options, Error *error);
/* The user's `finelog query NAME`. */
int command_open(Transport **out, const char *name, const SourceOptions *options, Error *error);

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

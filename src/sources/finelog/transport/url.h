/* A server's base URL, taken apart so that its credentials are never shown. */
#pragma once

#include "sources/finelog/transport/secrets.h"

typedef struct Url {
    const char *base; /* for requests alone: without a login or a final slash, but with any token */
    const char *shown; /* the same with its token hidden */
    const char *place; /* `shown` without its scheme */
    const char *login; /* the Authorization header for its user and password, or NULL */
    bool is_loopback;
} Url;

/* An error never quotes the text. */
int url_parse(Url *url, Arena *arena, Secrets *secrets, const char *text, Error *error);

/* POST requests over one kept connection. Redirects are never followed. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"
#include "base/os/cancel.h"

typedef struct HttpRequest {
    const char *url;
    bool skips_proxy;
    Strings headers;
    const char *body;
    double timeout;
    const Cancel *cancel;
} HttpRequest;

typedef struct HttpResponse {
    long status;
    Buffer body;
} HttpResponse;

typedef struct Http Http;

/* NULL when memory runs out. */
Http *http_new(void);
void http_free(Http *http);

/* Any status is a response. The caller frees the body, even after a failure. */
int http_post(HttpResponse *response, Http *http, const HttpRequest *request, Error *error);

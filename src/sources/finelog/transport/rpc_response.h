/* Reads what came back from a Query call: rows, finelog's refusal, or a proxy's. */
#pragma once

#include "sources/finelog/answer.h"
#include "sources/finelog/transport/http.h"
#include "sources/finelog/transport/secrets.h"

bool rpc_response_wants_login(const HttpResponse *response);
/* Frees the body as soon as it can. */
int rpc_response_read(Answer *answer, HttpResponse *response, const Secrets *secrets, Error *error);

/* finelog's Query call: Connect RPC with JSON, and the credentials that go with it. */
#pragma once

#include "sources/finelog/transport/transport.h"

/* Once this sets `*out`, the caller frees it, even after a failure. */
int rpc_open(Transport **out, const char *url, const SourceOptions *options, Error *error);

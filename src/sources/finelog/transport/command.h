/* Queries through the user's `finelog query NAME`, which brings its own login and tunnel. */
#pragma once

#include "sources/finelog/transport/transport.h"

/* Once this sets `*out`, the caller frees it, even after a failure. */
int command_open(Transport **out, const char *name, const SourceOptions *options, Error *error);

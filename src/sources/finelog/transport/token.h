/* The bearer token that a proxy in front of the server asks for. */
#pragma once

#include "base/memory/buffer.h"
#include "base/os/cancel.h"
#include "sources/finelog/transport/secrets.h"

/* Runs `command`, and appends the "Proxy-Authorization" header for the token that it prints. */
int token_fetch_header(Buffer *header, Secrets *secrets, const Strings *command,
                       const Cancel *cancel, Error *error);

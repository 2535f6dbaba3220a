/* The bearer token that a proxy in front of the server asks for. */
#pragma once

#include "base/buffer.h"
#include "base/cancel.h"
#include "sources/finelog/secrets.h"

/* Runs `command`, and appends the "Proxy-Authorization" header for the token that it prints. */
int token_fetch_header(Buffer *header, Secrets *secrets, const Strings *command,
                       const Cancel *cancel, Error *error);

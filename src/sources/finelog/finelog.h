/* A finelog server, reached over HTTP or through the user's `finelog` command. */
#pragma once

#include "sources/source.h"

/* True for "http://...", "https://..." and "finelog:NAME", and for what seems a mistyped URL. */
bool finelog_is_address(const char *text);
/* Sends nothing yet. */
int finelog_open(Source **out, const char *address, const SourceOptions *options, Error *error);

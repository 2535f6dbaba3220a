/* The text of --help, made from the tables of commands and options. */
#pragma once

#include "cli/invocation.h"

void help_write(Buffer *out, const Subcommands *commands);

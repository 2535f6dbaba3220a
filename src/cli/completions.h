/* Scripts that complete abscope's command line, made from the tables of commands and options. */
#pragma once

#include "cli/invocation.h"

/* `shell` is "bash", "fish" or "zsh". */
void completions_write(Buffer *out, const Subcommands *commands, const char *shell);
/* The values that an option is known to take, joined; empty when any will do. */
const char *completions_values(Arena *arena, const Option *option, const char *separator);

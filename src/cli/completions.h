/* Scripts that complete abscope's command line, made from the tables of commands and options. */
#pragma once

#include "cli/invocation.h"

/* `shell` is "bash", "fish" or "zsh". */
void completions_write(Buffer *out, const Commands *commands, const char *shell);

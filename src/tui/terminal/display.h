/* Opens the terminal in the theme and the characters that the user and the terminal allow. */
#pragma once

#include "options/options.h"
#include "tui/terminal/terminal.h"

/* `*theme` is set to the name of the theme in use. `config_folder` may be NULL. */
int display_open(TerminalInfo *terminal, const char **theme, const Options *options,
                 const char *config_folder, Error *error);

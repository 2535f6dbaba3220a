/* `abscope` without a command: opens the screen, or without a terminal writes what it would show.
 */
#pragma once

#include "cli/invocation.h"

int command_screen(Invocation *invocation, Error *error);

/* `abscope` without a command: opens the screen, or without a terminal writes what it would show.
 */
#pragma once

#include "cli/invocation.h"

int command_screen(Invocation *invocation, Error *error);
/* The same once the operands are arms. A lone arm opens without a baseline. */
int command_screen_resolved(Invocation *invocation, const Marks *marks, Error *error);

/* `abscope run`: measures two builds or two commands, and compares them. */
#pragma once

#include "cli/invocation.h"

int command_run(Invocation *invocation, Error *error);

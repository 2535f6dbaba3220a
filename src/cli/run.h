/* `abscope run`: measures commands, revisions or two builds, and compares them. */
#pragma once

#include "cli/invocation.h"

int command_run(Invocation *invocation, Error *error);

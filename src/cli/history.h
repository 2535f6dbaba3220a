/* `abscope history`: every series across a source's runs, on screen or as a report. */
#pragma once

#include "cli/invocation.h"

int command_history(Invocation *invocation, Error *error);

/* `abscope runs`: lists the runs of a source. */
#pragma once

#include "cli/invocation.h"

int command_runs(Invocation *invocation, Error *error);

/* `abscope runs`: lists the runs, or the jobs, of a source. */
#pragma once

#include "cli/invocation.h"

int command_runs(Invocation *invocation, Error *error);

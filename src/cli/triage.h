/* `abscope triage`: one run with no baseline, on screen or as a report. */
#pragma once

#include "cli/invocation.h"

int command_triage(Invocation *invocation, Error *error);

/* `abscope report`: writes a comparison out, and ends with its verdict. */
#pragma once

#include "cli/invocation.h"

int command_report(Invocation *invocation, Error *error);

/* The same, once operands_resolve has run. */
int command_report_resolved(Invocation *invocation, const Marks *marks, Error *error);

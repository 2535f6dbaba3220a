/* Each command returns an ExitStatus, or -1 with an error for main to print. */
#pragma once

#include "cli/invocation.h"

int command_screen(Invocation *invocation, Error *error);
int command_report(Invocation *invocation, Error *error);
int command_runs(Invocation *invocation, Error *error);
int command_analyze(Invocation *invocation, Error *error);
int command_run(Invocation *invocation, Error *error);

/* command_report, once operands_resolve has run. */
int command_report_resolved(Invocation *invocation, const Marks *marks, Error *error);

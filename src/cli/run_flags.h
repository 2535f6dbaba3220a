/* Checks the flags of `abscope run`, and turns them into what the runner is asked. */
#pragma once

#include "cli/invocation.h"
#include "runner/contest.h"
#include "runner/plan.h"

/* Whether it names commands as operands, and not by the flags of the first release. */
bool flags_ask_for_contest(const Invocation *invocation);
int flags_read_contest(Contest *contest, Invocation *invocation, Error *error);
int flags_read_plan(RunPlan *plan, Invocation *invocation, Error *error);

/* `abscope analyze`: stands in for the analyze command of Firecracker's ab_test.py. */
#pragma once

#include "cli/invocation.h"

int command_analyze(Invocation *invocation, Error *error);

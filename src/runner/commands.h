/* Runs any two commands: takes the results that they leave, or else measures them. */
#pragma once

#include "runner/iteration.h"

int commands_collect(Iteration *iteration, Error *error);

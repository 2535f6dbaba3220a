/* Drives a Firecracker checkout's own tools, with the arguments that they expect. */
#pragma once

#include "runner/iteration.h"

/* Finds what is wrong with the plan, before anything is run or moved. */
int firecracker_check(const RunPlan *plan, Arena *arena, Error *error);
int firecracker_collect(Iteration *iteration, Error *error);

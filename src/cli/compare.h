/* From the arms on a command line to their comparison. */
#pragma once

#include "cli/invocation.h"

/* Loads the arms, and compares them with the invocation's settings. */
int compare_arms(const Comparison **out, Loader *loader, const Invocation *invocation,
                 const Strings *arms, Error *error);

/* Keeps a report from being written over a file that it was made from. */
#pragma once

#include "base/memory/list.h"

/* Whether `path` is one of the inputs, by any spelling or link. Among them, "-" is standard input.
 */
bool inputs_contain(const Strings *inputs, const char *path);

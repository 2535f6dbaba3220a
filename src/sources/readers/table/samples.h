/* Reads plain tables of samples: long, wide, or one number a line. */
#pragma once

#include "sources/readers/reading.h"
#include "sources/readers/table/table.h"

#define UNKNOWN_JSON                                                                               \
    "it is JSON, but not from a benchmark tool that abscope knows, and not Zephyr's rows"
#define BENCHSTAT_OUTPUT "it is benchstat's output; name the files that benchstat read"

/* The table is at its first row, if it has one. */
int samples_read(Reading *reading, TextTable *table, Error *error);

/* The readers of tables. Each is given the table at its first row, if it has one. */
#pragma once

#include "sources/readers/reader.h"
#include "sources/readers/table/cells.h"

#define UNKNOWN_JSON                                                                               \
    "it is JSON, but not from a benchmark tool that abscope knows, and not Zephyr's rows"

#define BENCHSTAT_OUTPUT "it is benchstat's output; name the files that benchstat read"

bool zephyr_knows_column(const char *name);
/* Whether the header is that of a query on Zephyr's tables, be it of use or not. */
bool zephyr_claims(const Table *table);
int zephyr_read(Reading *reading, Table *table, Error *error);

int samples_read(Reading *reading, Table *table, Error *error);

/* Reads the rows that `finelog query` printed from Zephyr's tables and the log. */
#pragma once

#include "sources/readers/reader.h"
#include "sources/readers/table/table.h"

/* The table is at its first row, if it has one. */
int zephyr_read(Reading *reading, TextTable *table, Error *error);

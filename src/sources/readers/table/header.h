/* Finds where a table starts in a file's text, and how its cells are separated. */
#pragma once

#include "sources/readers/table/table.h"

/* Opens the table at its header, below any title. False when the text holds no table. */
bool header_find(TextTable *table, const char *text, size_t length);

/* Finds the row where the cursor opens. */
#pragma once

#include "view/tables/table.h"

/*
 * The first of the gravest problems, or of regressed stages the one that adds the most CPU; else a
 * running row, else the largest gain, else the top.
 */
size_t deciding_row(const Table *table);

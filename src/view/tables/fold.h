/* Folds rows into groups, and spreads a key across columns, as `by` and `columns` ask. */
#pragma once

#include "view/tables/fold_input.h"

/* Gives an empty table of groups its fields and its rows: most urgent first, and then any sums. */
void table_fold(Table *table, const FoldInput *input);

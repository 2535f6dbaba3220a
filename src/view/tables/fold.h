/* Folds rows into groups, and spreads a key across columns, as `by` and `columns` ask. */
#pragma once

#include "view/tables/table.h"

#define KEY_OF_TREATMENTS "treatment"

/* The rows to fold. */
typedef struct FoldInput {
    LIST(const Table *) tables; /* unfiltered: the listing's own, or one for each treatment */
    Map kept;                   /* the ids of the rows that pass the filter in any of them */
    bool spans_treatments;
} FoldInput;

bool fold_is_asked(const Arrangement *arrangement);
/* What `by` can take for these rows. Empty when they cannot be folded. */
Strings fold_keys(Arena *arena, const Table *table);
/* A key that the rows lack, or that has too many values to spread, is an ERROR_USAGE. */
int fold_check(const FoldInput *input, const Arrangement *arrangement, Error *error);
/* Gives an empty table of groups its fields and its rows: most urgent first, and then any sums. */
void table_fold(Table *table, const FoldInput *input);

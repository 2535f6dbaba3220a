/* The rows that a fold takes, and what the keys of `by` and `columns` mean for them. */
#pragma once

#include "view/tables/axes.h"
#include "view/tables/blend.h"

#define KEY_OF_TREATMENTS "treatment"

/* The rows to fold. */
typedef struct FoldInput {
    LIST(const Table *) tables; /* unfiltered: the listing's own, or one for each treatment */
    Map kept;                   /* the ids of the rows that pass the filter in any of them */
    bool spans_treatments;
} FoldInput;

/* What `by` can take for these rows. Empty when they cannot be folded. */
Strings fold_keys(Arena *arena, const Table *table);
/* A key that the rows lack, or that has too many values to spread, is an ERROR_USAGE. */
int fold_check(const FoldInput *input, const Arrangement *arrangement, Arena *arena, Error *error);

/* The key as the rows spell it; NULL unless it names a dimension, or a field that holds a word. */
const char *fold_find_key(const FoldInput *input, const char *key, Arena *arena);
Strings fold_split_keys(Arena *arena, const char *text);
const char *fold_value(Ingredient ingredient, const char *key, Arena *arena);
/* Sums, and the row of a whole suite, would count their rows twice in a mean. */
bool fold_is_sum(Ingredient ingredient, Arena *arena);
/* The title of the column that a row is spread to. */
const char *fold_column(const FoldInput *input, Ingredient ingredient, const char *key,
                        Arena *arena);
/* Those titles, in order. */
TableAxis fold_survey(const FoldInput *input, const char *key, Arena *arena);

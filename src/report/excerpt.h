/* How much of a log or a table the reports for people show. */
#pragma once

#include "view/panes/pane.h"

typedef LIST(size_t) Indexes;

/* The lines of a log that lead up to its error: about `most`, from `*first`. */
size_t excerpt_of_log(size_t *first, const Block *log, size_t most);
/* The columns that are no mere detail. On a page, the verdict follows the row's name. */
Indexes excerpt_of_columns(Arena *arena, const Table *table, bool verdict_leads);

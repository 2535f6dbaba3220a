/* How much of a log or a table the reports for people show. */
#pragma once

#include "view/panes/pane.h"

typedef LIST(size_t) Indexes;

/* About `most` of the lines that lead up to a log's error, with Zephyr's own frames folded. */
Block excerpt_of_log(Arena *arena, const Block *log, size_t most);
/* The columns that are no mere detail. On a page, the verdict follows the row's name. */
Indexes excerpt_of_columns(Arena *arena, const Table *table, bool verdict_leads);

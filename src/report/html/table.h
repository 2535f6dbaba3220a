/* A table on the web page, with what the page's script needs to sort, filter and fold it. */
#pragma once

#include "base/memory/buffer.h"
#include "view/tables/table.h"

/* The first `linked_rows` link to their panes. */
void html_table(Buffer *out, const Table *table, size_t linked_rows);
/* The id of a row's pane. */
ShortText html_anchor(const Table *table, size_t row);

/* The parts of a Markdown report, each cut to the page's limits. */
#pragma once

#include "report/outline.h"

typedef struct Page {
    Buffer *out;
    Outline *outline;
    size_t most_rows;       /* of a table, a list or a log */
    size_t most_quiet_rows; /* of those that are folded away */
    size_t most_text;       /* cells of any one name or sentence */
    bool is_cut;
} Page;

void page_text(Page *page, const char *text);
void page_list(Page *page, const Strings *lines);
/* Rows with nothing to report fold away. */
void page_table(Page *page, const Table *table);
void page_blocks(Page *page, const Pane *pane, size_t most_log_lines);
/* "12 more rows are left out.", unless there are none. */
void page_left_out(Page *page, size_t count, const char *noun);
void page_begin_fold(Page *page, const char *summary);
void page_end_fold(Page *page);

/* A Markdown report as it is being written, with each part cut to its limits. */
#pragma once

#include "report/outline.h"

typedef struct Post {
    Buffer *out;
    Outline *outline;
    size_t most_rows;       /* of a table, a list or a log */
    size_t most_quiet_rows; /* of those that are folded away */
    size_t most_text;       /* cells of any one name or sentence */
    bool is_cut;
} Post;

void post_text(Post *post, const char *text);
void post_list(Post *post, const Strings *lines);
/* Rows with nothing to report fold away. */
void post_table(Post *post, const Table *table);
void post_blocks(Post *post, const Pane *pane, size_t most_log_lines);
/* "12 more rows are left out.", unless there are none. */
void post_left_out(Post *post, size_t count, const char *noun);
void post_begin_fold(Post *post, const char *summary);
void post_end_fold(Post *post);

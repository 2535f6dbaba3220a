/* A Markdown report as it is being written, with each part cut to its limits. */
#pragma once

#include "report/document.h"
#include "report/excerpt.h"

typedef struct Post {
    Buffer *out;
    Document *document;
    size_t most_rows;       /* of a table, a list or a log */
    size_t most_quiet_rows; /* of those that have nothing to report */
    size_t most_text;       /* cells of any one name or sentence */
    bool is_cut;
} Post;

/* The coloured dot that leads a verdict. */
const char *post_sign(Meaning meaning);
const char *post_shortened(Post *post, const char *text);
void post_text(Post *post, const char *text);
/* Nothing for a text that is NULL or empty. */
void post_paragraph(Post *post, const char *text);
void post_list(Post *post, const Strings *lines);
void post_titles(Post *post, const Table *table, const Indexes *columns);
/* The cell's text, in bold when it is news. */
void post_cell(Post *post, const Table *table, size_t row, size_t column);
/* Rows with nothing to report fold away below the others. */
void post_table(Post *post, const Table *table);
void post_blocks(Post *post, const Pane *pane, size_t most_log_lines);
/* "12 more rows left out.", unless there are none. */
void post_left_out(Post *post, size_t count, const char *noun);
void post_begin_fold(Post *post, const char *summary, bool is_open);
void post_end_fold(Post *post);

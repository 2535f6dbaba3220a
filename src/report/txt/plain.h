/* Tables, charts and panes as aligned text. */
#pragma once

#include "report/outline.h"

typedef struct Plain {
    Buffer *out;
    Charset charset;
    bool color;
    size_t width; /* 0 is no limit */
} Plain;

/* Sanitises the text, and colours it by its meaning. */
void plain_put(Plain *plain, const char *text, Meaning meaning);
/* Wraps the text after `prefix`, and indents its later lines to match. */
void plain_paragraph(Plain *plain, const char *prefix, const char *text, Meaning meaning);
void plain_table(Plain *plain, const Table *table);
void plain_chart(Plain *plain, const Chart *chart);
/* One line, with its time. */
void plain_log_line(Plain *plain, const LogLine *line, Meaning meaning);
/* The cells that text takes once it is sanitised. */
size_t plain_width(const Plain *plain, const char *text);

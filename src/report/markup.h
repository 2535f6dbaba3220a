/* Text that stays text in HTML and in GitHub's Markdown. All of these sanitise it too. */
#pragma once

#include "base/memory/buffer.h"

/* For an element's content and for a quoted attribute. */
void html_put(Buffer *out, const char *text);
/* For a table's cell or a paragraph. It can neither mention a person nor link anywhere. */
void markdown_put(Buffer *out, const char *text);
/* The same inside an HTML element, where a backslash escapes nothing. */
void markdown_put_in_tag(Buffer *out, const char *text);
/* A fenced block around lines that are sanitised already. */
void markdown_put_code(Buffer *out, const char *lines);
/* A comment that the text cannot end. */
void markdown_put_comment(Buffer *out, const char *text);

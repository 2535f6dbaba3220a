/* Elements of the web page, and the class that gives each meaning its look. */
#pragma once

#include "base/memory/buffer.h"
#include "view/meaning.h"

const char *html_class(Meaning meaning);
/* `classes` may be NULL. The text is escaped. */
void html_element(Buffer *out, const char *tag, const char *classes, const char *text);
/* Nothing when there are no lines. */
void html_list(Buffer *out, const Strings *lines);

/* One character of UTF-8 at a time. Nothing here needs memory, so errors can use it. */
#pragma once

#include <stddef.h>

typedef enum Charset { CHARSET_UTF8, CHARSET_ASCII } Charset;

/* Both look at the first character of the text, and set `length` to its bytes. */

/* What people must be shown in its place, or NULL when it is safe as it is. */
const char *character_stand_in(size_t *length, const char *text, Charset charset);
/* The terminal cells that it takes. */
size_t character_width(size_t *length, const char *text);

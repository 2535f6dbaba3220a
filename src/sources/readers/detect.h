/* Tells a file's format from its content, and hands it to that format's reader. */
#pragma once

#include "sources/readers/reader.h"

/* Decodes `bytes` in place, tells their format and reads them. An error names the file. */
int detect_and_read(Reading *reading, Buffer *bytes, Error *error);
/* Whether the start of a file has some reader's markers. */
bool detect_has_marker(const char *text);

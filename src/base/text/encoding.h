#pragma once

#include "base/memory/buffer.h"

/*
 * Turns a file's bytes into UTF-8 text in place: unpacks gzip, converts UTF-16, drops byte order
 * marks and colour codes, and makes line ends "\n". Binary data is refused. An error gives the
 * cause, but no file name.
 */
int encoding_decode(Buffer *bytes, Error *error);

/* A document as one web page, which has nothing to fetch and can be read without its script. */
#pragma once

#include "report/document.h"

void write_html(Buffer *out, Document *document);

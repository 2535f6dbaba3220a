/* A document as a pull request's comment: a short lead, and the rest folded and cut to fit. */
#pragma once

#include "report/document.h"

void write_markdown(Buffer *out, Document *document);

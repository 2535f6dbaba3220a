/* What a comment says before its first fold, in at most 150 words whatever the data. */
#pragma once

#include "report/document.h"

/* False when it had to shorten or leave out some of the headline's own sentences. */
bool write_lead(Buffer *out, Document *document);

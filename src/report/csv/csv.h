/* A report as one table. What holds for a whole treatment is on that treatment's first row. */
#pragma once

#include "report/document.h"
#include "report/outline.h"

void write_csv(Buffer *out, Outline *outline);
/* Its tables and panes. Where their lines differ in kind, the first column says which. */
void write_document_csv(Buffer *out, const Document *document);

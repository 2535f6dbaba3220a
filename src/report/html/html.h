/* A report as one web page, with no script and nothing to fetch. */
#pragma once

#include "report/outline.h"

void write_html(Buffer *out, Outline *outline);

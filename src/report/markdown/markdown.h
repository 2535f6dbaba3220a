/* A report as a pull request's comment, which always fits GitHub's limit. */
#pragma once

#include "report/outline.h"

void write_markdown(Buffer *out, Outline *outline);

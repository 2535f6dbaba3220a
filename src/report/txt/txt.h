/* A report as text, for a terminal or a log. */
#pragma once

#include "report/outline.h"

void write_txt(Buffer *out, Outline *outline);

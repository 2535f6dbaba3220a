/* A report as one table. What holds for a whole treatment is on that treatment's first row. */
#pragma once

#include "report/outline.h"

void write_csv(Buffer *out, Outline *outline);

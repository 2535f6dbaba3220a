/* Says in words why a row has its verdict, where its noise came from, and what would settle it. */
#pragma once

#include "analysis/stages/row.h"

/* A sentence or two, in the scratch arena. */
const char *row_reason(const OpenRow *row, const StageContext *context, Shift cpu, Shift memory);
void row_note_test(OpenRow *row, const StageContext *context, Shift cpu);

/* Tests a row's change in CPU, and gives the row its verdict with the reason. */
#pragma once

#include "analysis/stages/row.h"

void row_judge(OpenRow *row, const StageContext *context);
/* For a stage of a pipeline whose plan changed. */
void row_defer_to_sum(OpenRow *row, const StageContext *context);

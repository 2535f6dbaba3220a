/* A stage's executions, paired by what they read, and ranked by what they add to its change. */
#pragma once

#include "view/tables/row.h"

/* Its parent is the StageResult of one stage. */
extern const View execution_view;

/* The parts of a row of the stage table: a sum's pipelines or stages, or a stage's executions. */
#pragma once

#include "view/tables/row.h"

/* Its parent is a StageResult. */
extern const View part_view;

/* What a stage's row holds and shows. Sums and the total have the same fields. */
#pragma once

#include "view/tables/table.h"

extern const RowOps stage_ops;

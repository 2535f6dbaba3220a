/* What failed or stopped in either arm, as rows. */
#pragma once

#include "view/tables/table.h"

extern const View failure_view;

/* Why the rows moved, as rows of their own. Enter on one shows the rows that it covers. */
#pragma once

#include "view/tables/table.h"

extern const View explanation_view;

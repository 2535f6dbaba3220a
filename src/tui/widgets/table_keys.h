/* What keys do to any table: move, sort and fold. */
#pragma once

#include "tui/widgets/actions.h"
#include "tui/widgets/table_view.h"

/* Moves or sorts; false for any other action. */
bool table_view_act(TableView *view, Action action);
/* Folds or unfolds the group under the cursor; false if there was nothing to do. */
bool table_view_unfold(TableView *view, bool unfolded);

/* What keys do to any table: move, sort and fold. */
#pragma once

#include "tui/widgets/actions.h"
#include "tui/widgets/table_view.h"

/* Moves or sorts; false for any other action. */
bool table_view_act(TableView *view, Action action);
/* Folds or unfolds the group under the cursor; false if there was nothing to do. */
bool table_view_unfold(TableView *view, bool unfolded);
/* Moves a matrix that is wider than the screen by a column, 1 or -1; false if the key is free. */
bool table_view_scroll_heat(TableView *view, int direction);

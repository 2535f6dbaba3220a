/* The drill-down: a row's pane, the rows below it, and one shard. Each follows its parent's row. */
#pragma once

#include "tui/state/page.h"

extern const PageOps detail_page, below_page, shard_page;

/* Goes one level down from the table in front. */
void details_open_row(App *app);

/* The drill-down: a row's pane, the rows below it, and one shard. Each follows its parent's row. */
#pragma once

#include "tui/state/page.h"

extern const PageOps detail_page, shards_page, shard_page;

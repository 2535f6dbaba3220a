/* Both arms' shards of one stage as rows: failed ones and stragglers first, then by CPU. */
#pragma once

#include "view/tables/table.h"

/* Its parent is a StageResult. */
extern const View shard_view;

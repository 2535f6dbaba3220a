/* An execution's shards, each as one row with both arms and their difference. */
#pragma once

#include "view/tables/row.h"

/* Its parent is an ExecutionPair. */
extern const View shard_match_view;

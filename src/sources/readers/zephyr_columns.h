/* Which of Zephyr's tables a header comes from, and where its columns are. */
#pragma once

#include "base/memory/list.h"

#include <stdint.h>

typedef enum Column {
    COLUMN_EXECUTION_ID,
    COLUMN_STAGE_NAME,
    COLUMN_STATUS,
    COLUMN_TS,
    COLUMN_SEQ,
    COLUMN_ELAPSED,
    COLUMN_ITEMS,
    COLUMN_BYTES,
    COLUMN_TOTAL_SHARDS,
    COLUMN_CPU,
    COLUMN_MEM_PEAK_MAX,
    COLUMN_SHARD,
    COLUMN_ATTEMPT_ID,
    COLUMN_MEM_CURRENT,
    COLUMN_MEM_PEAK,
    COLUMN_ROOT_JOB,
    COLUMN_COORDINATOR_JOB,
    COLUMN_STAGES_JSON,
    COLUMN_INPUT_SHARDS,
    COLUMN_KEY,
    COLUMN_DATA,
    COLUMN_EPOCH_MS,
    COLUMN_LEVEL,
    COLUMN_UNUSED,
} Column;

#define COLUMN_ABSENT SIZE_MAX

typedef enum RowKind {
    ROWS_STAGE,
    ROWS_WORKER,
    ROWS_EXECUTION,
    ROWS_LOG,
    ROWS_SHUFFLE,
    ROWS_UNUSABLE
} RowKind;

typedef struct Layout {
    RowKind kind;
    const char *fault; /* why they are unusable */
    size_t at[COLUMN_UNUSED];
} Layout;

Layout zephyr_layout(const Strings *names);

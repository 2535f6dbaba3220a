/* The attempts that a running arm has had to make again, by their likely cause. */
#pragma once

#include "analysis/stages/stages.h"

typedef struct Retries {
    Side side;
    Cause cause;
    size_t shards;
    size_t attempts;          /* that failed or were lost */
    size_t last_chances;      /* unfinished shards that one more error will bring down */
    const StageResult *stage; /* where the shard that is worst off is */
    int shard;
    double mem_peak;       /* the highest of those attempts */
    const char *exception; /* NULL unless the log names one */
} Retries;

typedef LIST(Retries) RetriesList;

/* Appends an entry for each cause, memory first. */
void retries_find(RetriesList *out, Arena *arena, const StageAnalysis *stages, Side side,
                  const Settings *settings);

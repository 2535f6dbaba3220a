/* What abscope and its stopwatch say to each other, over the stopwatch's standard input. */
#pragma once

#include <stdbool.h>

enum { ANY_CORE = -1 };

/* Asks for one launch. The answers are the pid_t of its process group, and then a Lap. */
typedef struct LapRequest {
    int core;
    bool waits_for_strays; /* what the command leaves running gets a moment to end, and counts */
} LapRequest;

typedef enum Cost {
    COST_WALL,
    COST_CPU,
    COST_MEMORY,
    COST_INSTRUCTIONS,
    COST_CYCLES,
    COST_COUNT,
} Cost;

typedef struct Lap {
    int start_failure; /* an errno, or 0 when the command did start */
    int wait_status;
    bool has_strays;
    double costs[COST_COUNT]; /* seconds, bytes and events; NAN where the kernel offers none */
} Lap;

/* What abscope and its stopwatch say to each other. */
#pragma once

#include <stdbool.h>

enum { ANY_CORE = -1 };

/* Laps have a channel of their own, so that abscope sleeps undisturbed until one comes. */
enum { STOPWATCH_REQUESTS = 0, STOPWATCH_LAPS = 3 };

/* Asks for one launch. The same socket answers at once, with the pid_t of its process group. */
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

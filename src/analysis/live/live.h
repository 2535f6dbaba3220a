/* How a comparison stands while an arm still runs. Times are in seconds, and unknown is NAN. */
#pragma once

#include "analysis/live/retries.h"

/* A worker reports every few seconds, so this long without a row is worth a word. */
#define NOTABLE_SILENCE_SECONDS 60

typedef struct LiveArm {
    bool is_running;
    bool is_waiting; /* for workers: only its coordinators are heard from */
    double progress; /* from 0 to 1 */
    double shards_done;
    double shards_total;
    double seconds_left; /* at its pace so far */
    double last_row;     /* the time of its newest row */
} LiveArm;

/* Zeroed when nothing runs. */
typedef struct Live {
    bool is_running;
    bool is_silent; /* no arm that runs has written a row of late */
    double as_of;   /* when the server was asked */
    LiveArm arms[SIDE_COUNT];
    Estimate change; /* in CPU, over the shards that have finished in both arms */
    size_t paired_shards;
    RetriesList retries;
    /* A clause on why the treatment will not pass, however the rest goes; or NULL. */
    const char *clear_loss;
} Live;

Live live_of(Arena *arena, const StageAnalysis *stages, const Arm *baseline, const Arm *treatment,
             const Settings *settings);

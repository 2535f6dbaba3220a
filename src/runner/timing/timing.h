/* Times commands against each other, round after round, until the verdict is settled. */
#pragma once

#include "runner/timing/roster.h"

typedef struct Timing {
    Roster roster;
    TimingProgress progress;
    size_t warmed;      /* rounds of warm-up that are done */
    double began;       /* when the first measured round did */
    double saved;       /* when the ledgers last were */
    double looked;      /* when they were last compared */
    size_t next_look;   /* the count of rounds at which to compare again */
    double more_rounds; /* that would settle it, at the last look */
    bool was_stopped;   /* by a cancel, or by the observer */
} Timing;

/* Call timing_free even when it fails. The timing must not move afterwards. */
int timing_init(Timing *timing, const TimingRequest *request, Error *error);
void timing_free(Timing *timing);

/* Runs the first round, in the order that the roster has. It is a warm-up, if any is wanted. */
int timing_first_round(Timing *timing, Error *error);
/*
 * Runs the other rounds, cleans up and saves. Neither a command that fails nor a cancel is an
 * error, as long as there are results to compare. `status` is that of the work so far.
 */
int timing_finish(Timing *timing, int status, Error *error);
/* For a timing that is not to be finished. */
void timing_clean_up(Timing *timing);

/* Builds, and then runs every round. */
int timing_run(const TimingRequest *request, Error *error);
/* Finds what is wrong with the commands' texts, before anything is run or moved. */
int timing_check(const TimingRequest *request, Error *error);

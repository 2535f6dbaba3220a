/* One launch of every command that has not failed. A failure goes into the command's ledger. */
#pragma once

#include "runner/timing/lineup.h"

typedef enum RoundKind {
    ROUND_WARM_UP,
    ROUND_CONTROL, /* for --together to check itself against: apart, and not counted */
    ROUND_MEASURED,
} RoundKind;

int round_build(Lineup *lineup, Error *error);
/* A round that is cancelled enters nothing. */
int round_run(Lineup *lineup, RoundKind kind, Error *error);
/* Enters the latest good launch of each command that has no figures, to set beside a failure. */
void round_salvage(Lineup *lineup);
/* Runs even after a cancel. A clean-up that fails is a note. */
int round_clean_up(Lineup *lineup, Error *error);

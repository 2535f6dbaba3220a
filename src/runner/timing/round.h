/* One launch of every command that has not failed. A failure goes into the command's ledger. */
#pragma once

#include "runner/timing/roster.h"

typedef enum RoundKind {
    ROUND_WARM_UP,
    ROUND_CONTROL, /* for --together to check itself against: apart, and not counted */
    ROUND_MEASURED,
} RoundKind;

int round_build(Roster *roster, Error *error);
/* A round that is cancelled enters nothing. */
int round_run(Roster *roster, RoundKind kind, Error *error);
/* Enters the latest good launch of each command that has no figures, to set beside a failure. */
void round_salvage(Roster *roster);
/* Runs even after a cancel. A clean-up that fails is a note. */
int round_clean_up(Roster *roster, Error *error);

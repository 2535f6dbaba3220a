/* Everything that was measured of one command, in memory and as its metrics.json. */
#pragma once

#include "model/series.h"
#include "runner/stopwatch/protocol.h"

typedef struct Ledger {
    Arena *arena;
    const char *command;
    bool is_of_harness;  /* it takes the results that the command prints, and not its costs */
    LIST(Series) series; /* each has a value for each round, which is NAN where it had none */
    Map by_identity;
    size_t rounds;
    bool has_failed;
    Pairing pairing;
    Strings notes;
} Ledger;

/* Each adds one round. */
void ledger_add_lap(Ledger *ledger, const Lap *lap, bool wall_decides);
/* A launch is one trial, so a series gets the mean of its samples. Failures are taken too. */
void ledger_add_results(Ledger *ledger, const SeriesSet *results);

/* Records how the command as a whole ended. */
void ledger_end(Ledger *ledger, Ending ending, const char *text);
/* The values of a cost so far; empty when it is not measured. */
Doubles ledger_values(const Ledger *ledger, Cost cost);
/* Says which benchmark came only in some launches, though the baseline's always did; or NULL. */
const char *ledger_find_gap(const Ledger *ledger, const Ledger *baseline);

/* Adds the series to `set`, as reading the saved file would. */
int ledger_fill(SeriesSet *set, const Ledger *ledger, Error *error);
int ledger_save(const Ledger *ledger, const char *folder, Error *error);

/* The commands of one run, each with its launchers and its ledger. */
#pragma once

#include "runner/timing/launch.h"
#include "runner/timing/ledger.h"
#include "runner/timing/request.h"
#include "sources/source.h"

typedef struct Entrant {
    const TimedCommand *command;
    /* Those but the first have no arguments unless they were asked for. */
    Launcher timed;
    Launcher prepare;
    Launcher build;
    Launcher cleanup;
    Ledger ledger;
    const char *fault; /* "ended with status 3"; NULL until it fails */

    /* Its latest launch that went well, until that is entered in the ledger. */
    bool has_lap;
    Lap lap;
    const Results *results; /* with --parse */
    size_t launches;

    /* From the launches that --together makes apart, to check itself. */
    Demand demand;
    Doubles cpu_apart;
} Entrant;

typedef LIST(Entrant) Entrants;

typedef struct Lineup {
    Arena arena;
    const TimingRequest *request;
    Entrants entrants;
    Launchpad pad;
    int usual_status;   /* with which every command ended in the first round */
    LIST(size_t) order; /* of the entrants, in the present round */
    size_t turn;        /* how many rounds have had an order */
    bool is_probing;    /* the order is given, and nothing is saved */
    Launchers together; /* those that the present round starts at once */
    unsigned short random[3];
} Lineup;

/* Call lineup_free even when it fails. The lineup must not move afterwards. */
int lineup_init(Lineup *lineup, const TimingRequest *request, Error *error);
void lineup_free(Lineup *lineup);

void lineup_say(Lineup *lineup, const char *format, ...) PRINTF_LIKE(2);
/* Whether the baseline and some treatment have not failed. */
bool lineup_can_go_on(const Lineup *lineup);
int lineup_save(const Lineup *lineup, Error *error);
/* Compares the ledgers, as a report of the saved files would. The caller releases the result. */
int lineup_compare(const Comparison **out, const Lineup *lineup, Error *error);

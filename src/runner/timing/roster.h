/* The commands of one run, each with its launchers and its ledger. */
#pragma once

#include "runner/timing/controls.h"
#include "runner/timing/launch.h"
#include "runner/timing/ledger.h"
#include "runner/timing/request.h"
#include "sources/source.h"

typedef struct Entrant {
    const Contender *command;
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
    Controls controls;
    bool is_misfit; /* they prove that it misleads */
} Entrant;

typedef LIST(Entrant) Entrants;

typedef struct Roster {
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
} Roster;

/* Call roster_free even when it fails. The roster must not move afterwards. */
int roster_init(Roster *roster, const TimingRequest *request, Error *error);
void roster_free(Roster *roster);

#define roster_say(roster, ...) observer_say(&(roster)->request->observer, __VA_ARGS__)

/* Whether the baseline and some treatment have not failed. */
bool roster_can_go_on(const Roster *roster);
int roster_save(const Roster *roster, Error *error);
/* Compares the ledgers, as a report of the saved files would. The caller releases the result. */
int roster_compare(const Comparison **out, const Roster *roster, Error *error);

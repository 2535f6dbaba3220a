/* `abscope run COMMAND...`: claims a results folder, checks revisions out, and times the commands.
 */
#pragma once

#include "runner/timing/request.h"

typedef struct Contest {
    /* Each command has its text and its preparation, and may have a name. */
    TimingRequest timing;
    Strings revisions; /* one for each command, or none */
    const char *results;
} Contest;

/* Gives the arms that open the results. Deletes no result: an earlier run's are moved aside. */
int contest_run(Strings *arms, Arena *arena, Contest *contest, Error *error);

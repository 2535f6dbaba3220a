/* Finds the commands on which --together misleads, from a few rounds that are run apart. */
#pragma once

#include "runner/timing/roster.h"

/* Whether to run the commands apart once, before the round that follows this many. */
bool together_wants_control(const Roster *roster, size_t rounds);
/* Gives each treatment its caveat, or none. */
void together_check(Roster *roster);
/* Notes where the size of a change may be off, though not its direction. */
void together_add_notes(Roster *roster);

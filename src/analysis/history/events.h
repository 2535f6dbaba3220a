/* Gathers the changes of many series at one run into one event, and looks for a new machine. */
#pragma once

#include "analysis/history/history.h"

void history_find_events(History *history);

/* Finds each series' changes and trends, and decides which losses still stand. */
#pragma once

#include "analysis/history/history.h"
#include "base/os/cancel.h"

int history_judge(History *history, const Cancel *cancel, Error *error);

/* The rows of a history: each series, with its sparkline and its last change. */
#pragma once

#include "analysis/history/history.h"
#include "view/tables/row.h"

Listing history_series_listing(const History *history);
/* A row for each of a history's notes. */
Listing history_note_listing(const History *history);

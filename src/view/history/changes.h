/* The rows of a history's events, and of the changes of one event or of one series. */
#pragma once

#include "analysis/history/history.h"
#include "view/tables/row.h"

/* Its parent is a HistorySeries. */
extern const View history_series_change_view;

Listing history_event_listing(const History *history);
/* The change that a row shows; NULL for a row of another kind. */
const HistoryChange *history_row_change(const Row *row);
/* A change as the JSON gives it. */
Value history_change_value(Arena *arena, const History *history, const HistoryChange *change);

/* Sets the App up, keeps it up to date with its workers, and takes it down. */
#pragma once

#include "tui/state/app.h"

int lifecycle_init(App *app, const TuiRequest *request, Error *error);
void lifecycle_update(App *app);
/* Finishes the exports. It leaves the App's own memory to a worker that is slow to cancel. */
void lifecycle_free(App *app, Error *export_error);

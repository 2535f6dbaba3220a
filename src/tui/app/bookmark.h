/* The place on screen: the treatment, the open pages, and each table's arrangement and row. */
#pragma once

#include "tui/state/app.h"

/* Hands the place to the journal, with what a list of recent comparisons needs. */
void bookmark_save(App *app);
/* Arranges the tabs as they were left and, if `reopens_pages`, returns to the page in front. */
void bookmark_restore(App *app, bool reopens_pages);

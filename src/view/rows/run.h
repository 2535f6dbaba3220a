/* The runs that a source offers, as rows. */
#pragma once

#include "model/run_list.h"
#include "view/tables/table.h"

/* Each item is a Run. */
Listing listing_of_runs(const RunList *runs);

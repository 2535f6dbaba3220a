/* The runs that a source offers, as rows. */
#pragma once

#include "model/job_list.h"
#include "view/tables/table.h"

/* A list to pick from, with what is said beside it. It points into the listing's owner. */
typedef struct Inventory {
    Listing listing;
    bool has_older;
    Strings notes;
    Strings inputs; /* the files that it was read from */
} Inventory;

/* Each item of these two is a Run. */
Inventory inventory_of_runs(const RunList *runs);
Inventory inventory_of_executions(const JobList *jobs, const Job *job);

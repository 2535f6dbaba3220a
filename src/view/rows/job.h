/* The jobs that a source offers, as rows. */
#pragma once

#include "view/rows/run.h"

/* Each item is a Job. */
Inventory inventory_of_jobs(const JobList *jobs);
/* NULL for a row of any other kind, and for no row. */
const Job *row_job(const Row *row);

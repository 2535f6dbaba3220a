/* Tables of a run that is compared with none, which have no second arm and no change to show. */
#pragma once

#include "view/tables/table.h"

/* Both do nothing in a comparison. The first drops "B" from the titles, as in "cpu B". */
void fit_titles_to_lone_run(Table *table);
/* Gives the table of stages the run's own figures for its columns. */
void fit_stages_to_lone_run(Table *table);

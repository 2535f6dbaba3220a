/* From the rows' verdicts and the failures to one verdict on the treatment. */
#pragma once

#include "analysis/stages/row.h"
#include "analysis/stages/runs.h"
#include "analysis/triage/failure.h"

/* All that the verdict is drawn from. */
typedef struct Docket {
    ExecutionRuns runs;
    OpenRows stages;
    OpenRows sums;
    OpenRow total;
    Failures failures;
} Docket;

/* `is_untested` tells whether the threshold alone decided one of the rows that count. */
Finding stage_find(bool *is_untested, const StageContext *context, const Docket *docket);

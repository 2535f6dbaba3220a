/* What a reader should know about the data and the infrastructure behind the figures. */
#pragma once

#include "analysis/stages/match.h"
#include "analysis/stages/row.h"

void row_note_data(OpenRow *row, const StageContext *context, const StagePair *pair);
/* Notes lost attempts and stragglers. Too many lost attempts keep the row from being judged. */
void row_check_churn(OpenRow *row, const StageContext *context);
void stage_note_arms(const StageContext *context, const ExecutionRuns *runs, bool has_history);

/* Says why a comparison came out as it did. */
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/series/result.h"
#include "analysis/stages/stages.h"

/* Either analysis may be NULL. The result points into them. Nothing that moved gives nothing. */
void explanations_find(Explanations *out, Arena *arena, const SeriesAnalysis *series,
                       const StageAnalysis *stages, const Settings *settings);

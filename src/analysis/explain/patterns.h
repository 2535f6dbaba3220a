/* Explains series by the few conditions on their dimensions under which they moved. */
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/series/result.h"

/* Appends the patterns, losses first, and then the flagged rows that they leave over. */
void patterns_explain(Explanations *out, Arena *arena, const SeriesAnalysis *analysis,
                      const Settings *settings);

/* What can be said of one run that is compared with none. It takes the treatment's place. */
#pragma once

#include "analysis/series/result.h"
#include "analysis/stages/stages.h"

/* Its stages with their own figures, and its failures. The arm must have trials. */
int alone_read_stages(StageAnalysis *out, Arena *arena, const Arm *arm, const Settings *settings,
                      Error *error);
/* The benchmarks that failed. There are no rows, since a series alone has nothing to say. */
void alone_read_series(SeriesAnalysis *out, Arena *arena, const SeriesSet *series);

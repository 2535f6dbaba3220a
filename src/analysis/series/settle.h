/* Decides which rows of a suite are judged with its level, and which without. */
#pragma once

#include "analysis/series/suite.h"

void suite_settle(MetricFit *metric, Arena *arena, const Criteria *criteria);

/* A benchmark that its harness marked as failed, as a row among the failures. */
#pragma once

#include "view/tables/table.h"

Row benchmark_failure_row(const SeriesFailure *failure, bool is_alone);

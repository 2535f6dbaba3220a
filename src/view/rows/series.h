/* The series of two arms as rows, in a flat list or folded by metric. */
#pragma once

#include "view/tables/table.h"

extern const View series_view;
extern const View metric_view;

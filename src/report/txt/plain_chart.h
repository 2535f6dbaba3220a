/* A chart as a line of text for each trace, followed by the figures that matter most. */
#pragma once

#include "report/txt/plain.h"
#include "view/panes/chart.h"

void plain_chart(Plain *plain, const Chart *chart);

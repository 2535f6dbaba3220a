/* A panel under the table, so that verdicts can be watched as the thresholds move. */
#pragma once

#include "tui/state/page.h"

extern const PageOps thresholds_page;

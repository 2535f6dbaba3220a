/* Times are seconds since 1970 in UTC, as doubles. */
#pragma once

#include "base/text/number.h"

#define SECONDS_A_DAY 86400.0

double timestamp_now(void);
/* For measuring intervals: never jumps. */
double timestamp_monotonic(void);

ShortText timestamp_iso(double time);    /* 2026-07-15T05:00:40.123Z */
ShortText timestamp_short(double time);  /* 2026-07-15 05:00:40 */
ShortText timestamp_clock(double time);  /* 05:00:40 */
ShortText timestamp_age(double seconds); /* 3s, 12m, 5h, 2d */

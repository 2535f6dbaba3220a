/* Units as benchmark tools spell them: "Milliseconds", "ns/op", "MB/s". "" is no unit. */
#pragma once

#include "base/text/number.h"

typedef enum Direction { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER } Direction;

const char *direction_name(Direction direction); /* "lower", "higher", or NULL */
Direction direction_parse(const char *name);     /* accepts NULL */
Direction unit_direction(const char *unit);
/* The same, but fewer is better when the unit, or the metric of a rate, counts errors or the like.
 */
Direction metric_direction(const char *metric, const char *unit);
/* Which way is better for a metric without a unit, if its name tells. */
Direction direction_from_name(const char *metric);
/* What a value in `from` is multiplied by to be in `to`; NAN when they measure different things. */
double unit_factor(const char *from, const char *to);
/* In the largest unit that keeps it at 1 or more: 7640 Bits/Second is "7.64KBit/s". */
ShortText unit_format(double value, const char *unit);
/* Whether it is a time, or anything over a time. */
bool unit_is_timed(const char *unit);
/* Whether it measures time, size, a share, or one of these over another. */
bool unit_is_known(const char *unit);

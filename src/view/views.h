/* The registry of the views that a comparison has. */
#pragma once

#include "view/tables/table.h"

/* In the order of the tabs and of the JSON. Past the last, it gives NULL. */
const View *view_at(size_t index);
/* NULL when there is none by that name. */
const View *view_named(const char *name);
/* The same for --view, where "all" gives NULL. False for any other unknown name. */
bool view_parse(const View **view, const char *text);
/* The explanations when the first covers many series, or else the first that is offered. */
const View *view_default(const Comparison *comparison, size_t treatment);

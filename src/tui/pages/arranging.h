/* The questions that arrange the table in front, which follows as the answer is typed. */
#pragma once

#include "tui/state/app.h"

void arranging_ask_for_filter(App *app);
/* These two are --by and --columns. */
void arranging_ask_for_groups(App *app);
void arranging_ask_for_columns(App *app);

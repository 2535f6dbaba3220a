/* The tabs of a comparison, and what stands in for them while it loads. */
#pragma once

#include "tui/state/page.h"

extern const PageOps view_page, notes_page, loading_page;

/* Opens a view over the page in front, for some of its rows. NULL when memory runs out. */
Page *views_push(App *app, const View *view);
/* Goes to the rows of the first explanation, which is the one in the banner. */
void views_open_explained(App *app);

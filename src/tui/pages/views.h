/* The tabs of a comparison, and what stands in for them while it loads. */
#pragma once

#include "tui/state/page.h"

extern const PageOps view_page, notes_page, loading_page;

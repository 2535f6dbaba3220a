/* The list of keys, as they are bound. */
#pragma once

#include "tui/state/page.h"

extern const PageOps help_page;

/* The pages of `abscope history`. The first stands where the picker's would. */
#pragma once

#include "tui/state/page.h"

extern const PageOps history_page;

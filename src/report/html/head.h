/* The page's head: its style sheet, its script, and the policy that lets nothing else run. */
#pragma once

#include "base/memory/buffer.h"

void html_head(Buffer *out, const char *title);

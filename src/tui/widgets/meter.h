/* A line with a label, a bar and a few words. */
#pragma once

#include "tui/terminal/canvas.h"
#include "view/meters.h"

void meter_draw(Pen pen, const Meter *meter);

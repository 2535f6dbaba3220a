/* Takes a key to the prompt or the page in front, and does what they leave to the application. */
#pragma once

#include "tui/state/app.h"

void commands_press(App *app, KeyPress press);

/* Reads keys and clicks from the open terminal. */
#pragma once

#include "tui/terminal/keys.h"

void input_prepare(bool mouse);
/* Never blocks. False when no key is waiting. */
bool input_read(KeyPress *press);

#include "tui/tui.h"

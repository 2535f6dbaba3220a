/* Settings are declared with the other options. */
#pragma once

#include "options/options.h"

/* Changes as people read them: nobody thinks of 3.2 times as much as +220%. */
#pragma once

#include "base/text/number.h"

/* "+44.7%"; but "3.2x" past a doubling, and "0.083x" below a tenth. */
ShortText ratio_or_percent(double change);

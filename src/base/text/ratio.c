#include "base/text/ratio.h"

#include <math.h>

ShortText ratio_or_percent(double change)
{
    double ratio = 1 + change;
    if (ratio >= 2.05 && ratio < 99.95)
        return short_printf("%.1fx", ratio);
    if (ratio >= 99.95 && isfinite(ratio))
        return short_printf("%sx", number_short(ratio).text);
    if (ratio > 0 && ratio < 0.0995)
        return short_printf("%.2gx", ratio);
    return number_change(change);
}

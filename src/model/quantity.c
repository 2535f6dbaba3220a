#include "model/quantity.h"

#include "base/text/decimal.h"
#include "model/unit.h"

#include <math.h>
#include <string.h>

bool quantity_parse(Quantity *quantity, const char *text)
{
    text += *text == '+';
    const char *rest = decimal_scan(&quantity->number, text, text + strlen(text));
    if (!rest || isnan(quantity->number))
        return false;
    quantity->unit = rest + strspn(rest, " ");
    return !strpbrk(quantity->unit, "0123456789.,");
}

/* Sizes are read as --mem-limit reads them, so that "4k" and "4kb" are bytes too. */
static double bytes_in_unit(const char *unit)
{
    double bytes;
    return number_parse_size(&bytes, short_printf("1%s", unit).text) ? bytes : NAN;
}

double quantity_in(Quantity quantity, const char *unit)
{
    if (!*quantity.unit)
        return quantity.number;
    double factor = bytes_in_unit(quantity.unit) * unit_factor("B", unit);
    if (isnan(factor))
        factor = unit_factor(quantity.unit, unit);
    if (isnan(factor) && !*unit && strcmp(quantity.unit, "%") == 0)
        factor = 0.01;
    if (isnan(factor) && !*unit)
        factor = bytes_in_unit(quantity.unit);
    return quantity.number * factor;
}

double quantity_difference(Quantity a, Quantity b)
{
    double bytes = a.number * bytes_in_unit(a.unit) - b.number * bytes_in_unit(b.unit);
    return isnan(bytes) ? a.number - quantity_in(b, a.unit) : bytes;
}

double *quantity_ranks(Arena *arena, const Strings *texts)
{
    double *ranks = ARENA_NEW(arena, double, texts->count + 1);
    Quantity zero = {0};
    for (size_t i = 0; ranks && i < texts->count; i++) {
        Quantity quantity;
        if (!quantity_parse(&quantity, texts->items[i]))
            return NULL;
        if (i == 0)
            zero.unit = quantity.unit;
        ranks[i] = -quantity_difference(zero, quantity);
        if (isnan(ranks[i]))
            return NULL;
    }
    return ranks;
}

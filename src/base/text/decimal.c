#include "base/text/decimal.h"

#include "base/memory/list.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_part_of_number(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

/*
 * Up to 15 digits and their power of ten are exact as doubles, so their quotient is rounded as
 * strtod rounds it. On a long CSV this saves over a tenth of the whole time of `abscope history`.
 */
static const char *scan_short(double *value, const char *text, const char *end)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = text, *point = NULL;
    int64_t whole = 0;
    size_t digits = 0;
    for (; at < end && is_part_of_number(*at); at++) {
        if (*at == '.' && !point)
            point = at;
        else if (*at >= '0' && *at <= '9' && ++digits < COUNT_OF(powers))
            whole = whole * 10 + (*at - '0');
        else
            return NULL;
    }
    if (digits == 0)
        return NULL;
    *value = (double)whole / powers[point ? at - point - 1 : 0];
    return at;
}

/* strtod gets a copy, which ends where it must and holds no hexadecimal, "nan" or leading space. */
const char *decimal_scan(double *value, const char *text, const char *end)
{
    const char *after = scan_short(value, text, end);
    if (after)
        return after;
    size_t length = 0;
    while (text + length < end && is_part_of_number(text[length]))
        length++;
    char usual[64];
    char *copy = length < sizeof usual ? usual : malloc(length + 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    char *stop;
    double number = strtod(copy, &stop);
    length = (size_t)(stop - copy);
    if (copy != usual)
        free(copy);
    if (length == 0)
        return NULL;
    *value = isfinite(number) ? number : NAN;
    return text + length;
}

const char *decimal_scan_non_finite(const char *text, const char *end)
{
    static const char *const spellings[] = {"infinity", "inf", "nan(ind)", "nan"};
    if (text < end && (*text == '-' || *text == '+'))
        text++;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t length = strlen(spellings[i]);
        if ((size_t)(end - text) >= length && strncasecmp(text, spellings[i], length) == 0)
            return text + length;
    }
    return NULL;
}

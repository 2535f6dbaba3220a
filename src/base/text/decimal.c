#include "base/text/decimal.h"

#include "base/memory/list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_part_of_number(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

/* strtod gets a copy, which ends where it must and holds no hexadecimal, "nan" or leading space. */
const char *decimal_scan(double *value, const char *text, const char *end)
{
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

#include "base/text/decimal.h"

#include "base/memory/list.h"
#include "base/text/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

enum { EXACT_DIGITS = 19, EXACT_POWER = 27, LONGEST_NUMBER = 400, HUGE_EXPONENT = 100000 };

/* mantissa * 10^exponent. The mantissa means nothing past EXACT_DIGITS. */
typedef struct Decimal {
    uint64_t mantissa;
    long digits;
    long exponent;
} Decimal;

static bool is_digit_at(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

static const char *scan_digits(Decimal *decimal, const char *at, const char *end)
{
    while (decimal->digits == 0 && at < end && *at == '0')
        at++;
    const char *first = at;
    uint64_t mantissa = decimal->mantissa;
    for (; is_digit_at(at, end); at++)
        mantissa = mantissa * 10 + (uint64_t)(*at - '0');
    decimal->mantissa = mantissa;
    decimal->digits += at - first;
    return at;
}

static const char *scan_exponent(Decimal *decimal, const char *start, const char *end)
{
    if (start == end || (*start != 'e' && *start != 'E'))
        return start;
    const char *at = start + 1;
    bool negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+'))
        at++;
    if (!is_digit_at(at, end))
        return start;
    long exponent = 0;
    for (; is_digit_at(at, end); at++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*at - '0');
    decimal->exponent += negative ? -exponent : exponent;
    return at;
}

/*
 * A long double holds both factors exactly, so their product is rounded once. Rounding that to a
 * double can only go wrong when it lies exactly between two doubles.
 */
static bool convert_exactly(double *value, const Decimal *decimal)
{
    static const long double powers[EXACT_POWER + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    long exponent = decimal->exponent;
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || decimal->digits > EXACT_DIGITS ||
        exponent < -EXACT_POWER || exponent > EXACT_POWER)
        return false;
    long double wide = (long double)decimal->mantissa;
    wide = exponent < 0 ? wide / powers[-exponent] : wide * powers[exponent];
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return mirrored == wide || (double)mirrored != mirrored;
}

static bool convert_slowly(double *value, const char *text, size_t length)
{
    char copy[LONGEST_NUMBER + 1];
    if (length > LONGEST_NUMBER)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    if (!number_parse(value, copy))
        *value = NAN;
    return true;
}

const char *decimal_scan(double *value, const char *text, const char *end)
{
    bool negative = text < end && *text == '-';
    if (negative || (text < end && *text == '+'))
        text++;
    if (!is_digit_at(text, end) && !(text < end && *text == '.' && is_digit_at(text + 1, end)))
        return NULL;

    Decimal decimal = {0};
    const char *at = scan_digits(&decimal, text, end);
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(&decimal, fraction, end);
        decimal.exponent = fraction - at;
    }
    at = scan_exponent(&decimal, at, end);
    if (!convert_exactly(value, &decimal) && !convert_slowly(value, text, (size_t)(at - text)))
        return NULL;
    if (negative)
        *value = -*value;
    return at;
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

#include "sources/readers/table/dates.h"

#include "base/memory/list.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600 };

static const char *scan_day(struct tm *day, const char *text, bool day_first)
{
    static const char *const year_first[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"};
    const char *const year_last[] = {day_first ? "%d/%m/%Y" : "%m/%d/%Y",
                                     day_first ? "%d-%m-%Y" : "%m-%d-%Y",
                                     "%d.%m.%Y",
                                     "%d %b %Y",
                                     "%d-%b-%Y",
                                     "%b %d, %Y",
                                     "%b %d %Y",
                                     "%a, %d %b %Y",
                                     "%a, %b %d, %Y"};
    bool starts_with_year = strspn(text, "0123456789") >= 4;
    const char *const *formats = starts_with_year ? year_first : year_last;
    for (size_t i = 0; i < (starts_with_year ? COUNT_OF(year_first) : COUNT_OF(year_last)); i++) {
        *day = (struct tm){0};
        const char *after = strptime(text, formats[i], day);
        if (after && day->tm_year + 1900 < 100)
            day->tm_year += 2000;
        if (after)
            return after;
    }
    return NULL;
}

static bool scan_two_digits(int *value, const char **at, int largest)
{
    const char *start = *at;
    for (*value = 0; *at - start < 2 && isdigit((unsigned char)**at); ++*at)
        *value = *value * 10 + (**at - '0');
    return *at > start && *value <= largest;
}

static bool skip_word(const char **at, const char *word)
{
    bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static void skip_spaces(const char **at)
{
    while (skip_word(at, " ") || skip_word(at, "\u202f"))
        continue;
}

static double scan_fraction(const char **at)
{
    double digits = 0;
    double scale = 1;
    if (skip_word(at, ".") || skip_word(at, ","))
        for (; isdigit((unsigned char)**at) && scale < 1e12; ++*at, scale *= 10)
            digits = digits * 10 + (**at - '0');
    return digits / scale;
}

static double scan_clock(const char **at)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!scan_two_digits(&hour, at, 23) || !skip_word(at, ":") ||
        !scan_two_digits(&minute, at, 59) ||
        (skip_word(at, ":") && !scan_two_digits(&second, at, 60)))
        return NAN;
    double fraction = scan_fraction(at);
    skip_spaces(at);
    if (skip_word(at, "am"))
        hour %= 12;
    else if (skip_word(at, "pm"))
        hour = hour % 12 + 12;
    return hour * HOUR + minute * MINUTE + second + fraction;
}

/* Seconds ahead of UTC. */
static double scan_zone(const char **at)
{
    int hours = 0;
    int minutes = 0;
    skip_spaces(at);
    if (skip_word(at, "z"))
        return 0;
    if (!skip_word(at, "utc"))
        skip_word(at, "gmt");
    int sign = skip_word(at, "+") ? 1 : skip_word(at, "-") ? -1 : 0;
    if (sign && !scan_two_digits(&hours, at, 14))
        return NAN;
    if (sign && (skip_word(at, ":") || isdigit((unsigned char)**at)) &&
        !scan_two_digits(&minutes, at, 59))
        return NAN;
    return sign * (hours * HOUR + minutes * MINUTE);
}

double date_parse(const char *text, bool day_first)
{
    struct tm day;
    const char *at = scan_day(&day, text, day_first);
    if (!at || (*at && !strchr("Tt ,", *at)))
        return NAN;
    int day_of_month = day.tm_mday;
    double time = (double)timegm(&day);
    if (day.tm_mday != day_of_month)
        return NAN;
    at += strspn(at, "Tt ,");
    if (*at) {
        time += scan_clock(&at);
        time -= scan_zone(&at);
    }
    return *at ? NAN : time;
}

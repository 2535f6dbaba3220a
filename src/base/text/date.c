#include "base/text/date.h"

#include "base/text/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Moves past the text if it has this strptime format. */
static bool scan(struct tm *parts, const char **at, const char *format)
{
    struct tm scanned = *parts;
    const char *after = strptime(*at, format, &scanned);
    if (after) {
        *parts = scanned;
        *at = after;
    }
    return after;
}

static bool scan_day(struct tm *day, const char **at, bool day_first)
{
    if (strspn(*at, "0123456789") >= 4)
        return scan(day, at, "%Y-%m-%d") || scan(day, at, "%Y/%m/%d") ||
               scan(day, at, "%Y.%m.%d") || scan(day, at, "%Y%m%d");
    static const char *const formats[] = {"%d.%m.%Y", "%d %b %Y",     "%d-%b-%Y",     "%b %d, %Y",
                                          "%b %d %Y", "%a, %d %b %Y", "%a, %b %d, %Y"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (scan(day, at, formats[i]))
            return true;
    if (day_first)
        return scan(day, at, "%d/%m/%Y") || scan(day, at, "%d-%m-%Y");
    return scan(day, at, "%m/%d/%Y") || scan(day, at, "%m-%d-%Y");
}

/* Seconds since midnight in UTC; NAN unless the whole text is a time of day. */
static double read_clock(const char *at)
{
    struct tm clock = {0};
    if (!scan(&clock, &at, "%H:%M:%S") && !scan(&clock, &at, "%H:%M"))
        return NAN;
    double fraction = 0;
    if (text_skip(&at, ".") || text_skip(&at, ","))
        for (int place = 1; isdigit((unsigned char)*at); place++)
            fraction += (*at++ - '0') / pow(10, place);
    (void)(text_skip(&at, " ") || text_skip(&at, "\u202f"));
    if (text_skip(&at, "am"))
        clock.tm_hour %= 12;
    else if (text_skip(&at, "pm"))
        clock.tm_hour = clock.tm_hour % 12 + 12;
    at += strspn(at, " ");
    (void)(text_skip(&at, "utc") || text_skip(&at, "gmt") || text_skip(&at, "z"));
    /* strptime wants two digits of hours, but browsers and spreadsheets write GMT+2. */
    if (strlen(at) == 2 && strchr("+-", at[0]) && isdigit((unsigned char)at[1]))
        clock.tm_gmtoff = 3600 * strtol(at, NULL, 10);
    else if (*at && (!scan(&clock, &at, "%z") || *at))
        return NAN;
    return (double)(clock.tm_hour * 3600 + clock.tm_min * 60 + clock.tm_sec - clock.tm_gmtoff) +
           fraction;
}

double date_parse(const char *text, bool day_first)
{
    struct tm day = {0};
    if (!scan_day(&day, &text, day_first) || !strchr("Tt ,", *text))
        return NAN;
    if (day.tm_year + 1900 < 100)
        day.tm_year += 2000;
    /* timegm would turn the 31st of April into the 1st of May. */
    int day_of_month = day.tm_mday;
    double midnight = (double)timegm(&day);
    if (day.tm_mday != day_of_month)
        return NAN;
    text += strspn(text, "Tt ,");
    return *text ? midnight + read_clock(text) : midnight;
}

#include "base/os/timestamp.h"

#include <math.h>
#include <time.h>

#define YEAR_10000 253402300800.0

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double timestamp_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

double timestamp_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static bool break_down(struct tm *parts, double time)
{
    if (!(time >= 0 && time < YEAR_10000))
        return false;
    time_t seconds = (time_t)time;
    return gmtime_r(&seconds, parts);
}

ShortText timestamp_iso(double time)
{
    double milliseconds = round(time * 1000);
    struct tm parts;
    ShortText out = {"?"};
    if (!break_down(&parts, milliseconds / 1000))
        return out;
    (void)strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", &parts);
    return short_printf("%s.%03dZ", out.text, (int)fmod(milliseconds, 1000));
}

ShortText timestamp_short(double time)
{
    struct tm parts;
    ShortText out = {"?"};
    if (break_down(&parts, time))
        (void)strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M:%S", &parts);
    return out;
}

ShortText timestamp_clock(double time)
{
    struct tm parts;
    if (!break_down(&parts, time))
        return (ShortText){"?"};
    return short_printf("%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

ShortText timestamp_age(double seconds)
{
    if (!isfinite(seconds))
        return (ShortText){"?"};
    if (seconds < 60)
        return short_printf("%.0fs", seconds > 0 ? floor(seconds) : 0);
    if (seconds < 3600)
        return short_printf("%.0fm", floor(seconds / 60));
    if (seconds < 48 * 3600)
        return short_printf("%.0fh", floor(seconds / 3600));
    return short_printf("%.0fd", floor(seconds / SECONDS_A_DAY));
}

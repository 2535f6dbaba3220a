#include "runner/timing/progress.h"

#include "base/memory/buffer.h"

#include <math.h>

void observer_say(const TimingObserver *observer, const char *format, ...)
{
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    observer->on_message(arena_vprintf(&scratch, format, arguments), observer->payload);
    va_end(arguments);
    arena_free(&scratch);
}

const char *progress_describe(Arena *arena, const TimingProgress *progress)
{
    Buffer text = {0};
    buffer_printf(&text, "round %s", number_count((double)progress->rounds).text);
    if (progress->runs > 0)
        buffer_printf(&text, " of %s", number_count((double)progress->runs).text);
    buffer_printf(&text, ", %s", number_seconds(progress->elapsed).text);
    double allowed = progress->runs > 0 ? INFINITY : progress->max_time - progress->elapsed;
    if (progress->seconds_left > 0 && progress->seconds_left < allowed)
        buffer_printf(&text, ", about %s to go", number_seconds(progress->seconds_left).text);
    else if (progress->runs == 0 && progress->seconds_left != 0)
        buffer_printf(&text, " of at most %s", number_seconds(progress->max_time).text);
    return buffer_move_to(arena, &text);
}

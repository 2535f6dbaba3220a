#include "tui/work/runtime.h"

#include <math.h>
#include <stdio.h>

#define TYPING_SECONDS 1.0
#define MESSAGE_SECONDS 8.0

bool runtime_reached(Runtime *runtime, double time)
{
    if (runtime->now >= time)
        return true;
    runtime->wake_at = fmin(runtime->wake_at, time);
    return false;
}

bool runtime_is_typing(Runtime *runtime)
{
    return !runtime_reached(runtime, runtime->last_key + TYPING_SECONDS);
}

void runtime_show(Runtime *runtime, Style style, const char *format, ...)
{
    StatusMessage *message = &runtime->message;
    *message = (StatusMessage){.style = style, .until = runtime->now + MESSAGE_SECONDS};
    if (style == MEANING_FAILURE)
        message->until = INFINITY;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
}

#include "base/error.h"

#include "base/text/character.h"
#include "base/text/url_token.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Copies as many whole characters as fit, each made safe for a terminal. */
static void set_message(Error *error, const char *text)
{
    size_t used = 0;
    for (size_t length; *text; text += length) {
        const char *stand_in = character_stand_in(&length, text, CHARSET_UTF8);
        size_t size = stand_in ? strlen(stand_in) : length;
        if (used + size >= sizeof error->message)
            break;
        memcpy(error->message + used, stand_in ? stand_in : text, size);
        used += size;
    }
    error->message[used] = '\0';
}

VPRINTF_LIKE(3)
static void store(Error *error, ErrorKind kind, const char *format, va_list arguments,
                  const char *cause)
{
    char raw[sizeof error->message];
    /* A long path must not push the cause out. */
    size_t room = cause ? sizeof raw / 2 : sizeof raw;
    (void)vsnprintf(raw, room, format, arguments);
    size_t length = strlen(raw);
    if (cause)
        (void)snprintf(raw + length, sizeof raw - length, ": %s", cause);
    url_token_hide(raw);
    set_message(error, raw);
    error->kind = kind;
}

int error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store(error, kind, format, arguments, NULL);
    va_end(arguments);
    return -1;
}

int error_system(Error *error, const char *format, ...)
{
    char storage[128];
    ErrorKind kind = errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM;
    const char *cause = strerror_r(errno, storage, sizeof storage);
    va_list arguments;
    va_start(arguments, format);
    store(error, kind, format, arguments, cause);
    va_end(arguments);
    return -1;
}

int error_prefix(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store(error, error->kind, format, arguments, error->message);
    va_end(arguments);
    return -1;
}

int error_no_memory(Error *error)
{
    *error = (Error){.kind = ERROR_MEMORY, .message = "out of memory"};
    return -1;
}

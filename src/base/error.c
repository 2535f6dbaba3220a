#include "base/error.h"

#include "base/text/text.h"
#include "base/text/url_token.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int store(Error *error, ErrorKind kind, const char *format, va_list arguments,
                 const char *cause) __attribute__((format(printf, 3, 0)));

static int store(Error *error, ErrorKind kind, const char *format, va_list arguments,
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

    Buffer clean = {0};
    text_sanitize(&clean, raw, CHARSET_UTF8);
    if (clean.failed) {
        buffer_free(&clean);
        return error_no_memory(error);
    }
    error->kind = kind;
    text_copy(error->message, sizeof error->message, buffer_text(&clean));
    buffer_free(&clean);
    return -1;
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

#include "model/arm_syntax.h"

#include <string.h>

#define MARKS "=+,\\"

static bool is_escape(const char *text)
{
    return text[0] == '\\' && text[1] && strchr(MARKS, text[1]);
}

/* The first `mark` that is not quoted, or the end. */
static const char *find_mark(const char *text, char mark)
{
    while (*text && *text != mark)
        text += is_escape(text) ? 2 : 1;
    return text;
}

static const char *unquote(Arena *arena, const char *text)
{
    Buffer plain = {0};
    for (; *text; text++) {
        text += is_escape(text);
        buffer_putc(&plain, *text);
    }
    return buffer_move_to(arena, &plain);
}

static Strings split(Arena *arena, const char *text, char mark, WholeText whole)
{
    Strings pieces = {0};
    if (whole.is_whole(text, whole.payload)) {
        LIST_PUSH(arena, &pieces, arena_strdup(arena, text));
        return pieces;
    }
    for (;;) {
        const char *end = find_mark(text, mark);
        LIST_PUSH(arena, &pieces, arena_strndup(arena, text, (size_t)(end - text)));
        if (!*end)
            return pieces;
        text = end + 1;
    }
}

int arm_parse(ArmSyntax *out, Arena *arena, const char *text, WholeText whole, Error *error)
{
    *out = (ArmSyntax){0};
    const char *rest = text, *equals = find_mark(text, '=');
    if (*equals && !whole.is_whole(text, whole.payload)) {
        if (equals == text)
            return error_set(error, ERROR_USAGE, "arm \"%s\": the name before = is empty", text);
        out->name = unquote(arena, arena_strndup(arena, text, (size_t)(equals - text)));
        rest = equals + 1;
    }
    Strings trials = split(arena, rest, '+', whole);
    LIST_EACH (trial, &trials) {
        Strings parts = split(arena, *trial, ',', whole);
        LIST_EACH (part, &parts) {
            if (!**part && !arena->failed)
                return error_set(error, ERROR_USAGE, "arm \"%s\": an id or a path is missing",
                                 text);
            if (!whole.is_whole(*part, whole.payload))
                *part = unquote(arena, *part);
        }
        LIST_PUSH(arena, &out->trials, parts);
    }
    return arena_check(arena, error);
}

void arm_quote(Buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr(MARKS, *text))
            buffer_putc(out, '\\');
        buffer_putc(out, *text);
    }
}

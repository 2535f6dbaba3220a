#include "sources/finelog/queries/sql.h"

#include "base/memory/buffer.h"
#include "base/os/timestamp.h"

/* A backslash is an ordinary character there. */
static void quote(Buffer *out, const char *text)
{
    buffer_putc(out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_putc(out, '\'');
        buffer_putc(out, *text);
    }
    buffer_putc(out, '\'');
}

const char *sql_text(Arena *arena, const char *text)
{
    Buffer out = {0};
    quote(&out, text);
    return buffer_move_to(arena, &out);
}

const char *sql_in(Arena *arena, const char *column, const char *const *texts, size_t count)
{
    Buffer out = {0};
    buffer_printf(&out, "%s IN (", column);
    for (size_t i = 0; i < count; i++) {
        buffer_puts(&out, i ? ", " : "");
        quote(&out, texts[i]);
    }
    buffer_putc(&out, ')');
    return buffer_move_to(arena, &out);
}

const char *sql_time(Arena *arena, double time)
{
    return arena_printf(arena, "TIMESTAMP '%s'", timestamp_iso(time).text);
}

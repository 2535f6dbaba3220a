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

const char *sql_in(Arena *arena, const char *column, const Strings *texts)
{
    Buffer out = {0};
    buffer_printf(&out, "%s IN (", column);
    for (size_t i = 0; i < texts->count; i++) {
        buffer_puts(&out, i ? ", " : "");
        quote(&out, texts->items[i]);
    }
    buffer_putc(&out, ')');
    return buffer_move_to(arena, &out);
}

const char *sql_time(Arena *arena, double time)
{
    return arena_printf(arena, "TIMESTAMP '%s'", timestamp_iso(time).text);
}

/* A chain of ORs is as deep as it is long, and the server walks it by recursion. */
static void write_any(Buffer *out, const char *const *conditions, size_t count)
{
    if (count == 1) {
        buffer_puts(out, conditions[0]);
        return;
    }
    buffer_putc(out, '(');
    write_any(out, conditions, count / 2);
    buffer_puts(out, " OR ");
    write_any(out, conditions + count / 2, count - count / 2);
    buffer_putc(out, ')');
}

const char *sql_any(Arena *arena, const Strings *conditions)
{
    if (conditions->count == 0)
        return NULL;
    Buffer out = {0};
    write_any(&out, conditions->items, conditions->count);
    return buffer_move_to(arena, &out);
}

const char *sql_under(Arena *arena, const char *column, const char *job)
{
    return arena_printf(arena, "prefix(%s, %s)", column,
                        sql_text(arena, arena_printf(arena, "%s/", job)));
}

#include "report/csv/writer.h"

#include "base/text/text.h"

#include <string.h>

void csv_add_key(Csv *csv, const char *key)
{
    if (!strings_contain(&csv->keys, key))
        LIST_PUSH(&csv->arena, &csv->keys, arena_strdup(&csv->arena, key));
}

static bool looks_like_formula(const char *text)
{
    double number;
    const char *start = text + strspn(text, " ");
    return *start && strchr("=+-@", *start) && !(*text == '-' && number_parse(&number, text));
}

/* Semicolons are quoted too, since they separate cells in some locales. */
static void write_text(Buffer *out, const char *text)
{
    Buffer clean = {0};
    text_sanitize(&clean, text, CHARSET_UTF8);
    const char *next = buffer_text(&clean);
    bool is_quoted = strpbrk(next, "\",;") != NULL;
    if (is_quoted)
        buffer_putc(out, '"');
    if (looks_like_formula(next))
        buffer_putc(out, '\'');
    for (; *next; next++) {
        if (*next == '"')
            buffer_putc(out, '"');
        buffer_putc(out, *next);
    }
    if (is_quoted)
        buffer_putc(out, '"');
    out->failed |= clean.failed;
    buffer_free(&clean);
}

static void write_value(Csv *csv, const Value *value)
{
    if (value->kind == VALUE_NUMBER)
        buffer_puts(csv->out, number_exact(value->number).text);
    else if (value->kind == VALUE_TEXT || value->kind == VALUE_FLAG || value->members.count)
        write_text(csv->out, value_line(&csv->arena, value));
}

void csv_write_header(Csv *csv)
{
    LIST_EACH (key, &csv->keys) {
        if (key > csv->keys.items)
            buffer_putc(csv->out, ',');
        write_text(csv->out, *key);
    }
    buffer_putc(csv->out, '\n');
}

void csv_write_row(Csv *csv, const Values *values)
{
    /* Keys mostly come in the values' order, so each search starts after the last match. */
    size_t start = 0;
    LIST_EACH (key, &csv->keys) {
        if (key > csv->keys.items)
            buffer_putc(csv->out, ',');
        for (size_t step = 0; step < values->count; step++) {
            size_t i = (start + step) % values->count;
            if (strcmp(values->items[i].key, *key) == 0) {
                write_value(csv, &values->items[i]);
                start = i + 1;
                break;
            }
        }
    }
    buffer_putc(csv->out, '\n');
}

void csv_finish(Csv *csv)
{
    csv->out->failed |= csv->arena.failed;
    arena_free(&csv->arena);
}

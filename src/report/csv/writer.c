#include "report/csv/csv.h"

#include "base/text/text.h"

#include <math.h>
#include <string.h>

void csv_add_keys(Csv *csv, const Record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (!strings_contain(&csv->keys, record->values[i].key))
            LIST_PUSH(&csv->arena, &csv->keys, record->values[i].key);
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
    out->failed = out->failed || clean.failed;
    buffer_free(&clean);
}

static void write_value(Csv *csv, const Value *value)
{
    if (value->kind == VALUE_NUMBER && isfinite(value->number))
        buffer_puts(csv->out, number_exact(value->number).text);
    else if (value->kind == VALUE_TEXT && value->text)
        write_text(csv->out, value->text);
    else if (value->kind == VALUE_BOOL)
        buffer_puts(csv->out, value->number != 0 ? "true" : "false");
    else if (value->kind == VALUE_TEXTS && value->texts->count)
        write_text(csv->out, strings_join(&csv->arena, value->texts, " · "));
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

void csv_write_row(Csv *csv, const Record *record)
{
    /* Keys mostly come in the record's order, so each search starts after the last match. */
    size_t start = 0;
    LIST_EACH (key, &csv->keys) {
        if (key > csv->keys.items)
            buffer_putc(csv->out, ',');
        for (size_t step = 0; step < record->count; step++) {
            size_t i = (start + step) % record->count;
            if (strcmp(record->values[i].key, *key) == 0) {
                write_value(csv, &record->values[i]);
                start = i + 1;
                break;
            }
        }
    }
    buffer_putc(csv->out, '\n');
}

void csv_finish(Csv *csv)
{
    csv->out->failed = csv->out->failed || csv->arena.failed;
    arena_free(&csv->arena);
}

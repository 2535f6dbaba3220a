#include "report/txt/plain.h"

#include "base/os/timestamp.h"

#include <math.h>
#include <string.h>

static const char *const colors[MEANING_COUNT] = {
    [MEANING_QUIET] = "2",     [MEANING_WORSE] = "31",     [MEANING_BETTER] = "32",
    [MEANING_WARNING] = "33",  [MEANING_FAILURE] = "1;31", [MEANING_RUNNING] = "36",
    [MEANING_BASELINE] = "34", [MEANING_TREATMENT] = "35", [MEANING_HEADING] = "1",
};

void plain_put(Plain *plain, const char *text, Meaning meaning)
{
    bool is_colored = plain->color && colors[meaning] && *text;
    if (is_colored)
        buffer_printf(plain->out, "\033[%sm", colors[meaning]);
    text_sanitize(plain->out, text, plain->charset);
    if (is_colored)
        buffer_puts(plain->out, "\033[0m");
}

size_t plain_width(const Plain *plain, const char *text)
{
    size_t start = plain->out->length;
    text_sanitize(plain->out, text, plain->charset);
    size_t width = text_width(buffer_text(plain->out) + start);
    buffer_set_length(plain->out, start);
    return width;
}

void plain_paragraph(Plain *plain, const char *prefix, const char *text, Meaning meaning)
{
    size_t indent = plain_width(plain, prefix);
    plain_put(plain, prefix, MEANING_PLAIN);
    if (plain->width <= indent || !*text) {
        plain_put(plain, text, meaning);
        buffer_putc(plain->out, '\n');
        return;
    }
    Arena scratch = {0};
    Buffer clean = {0};
    text_sanitize(&clean, text, plain->charset);
    for (const char *rest = buffer_move_to(&scratch, &clean); *rest;) {
        size_t length = text_wrap(rest, plain->width - indent);
        size_t visible = length - (length > 1 && rest[length - 1] == ' ');
        plain_put(plain, arena_strndup(&scratch, rest, visible), meaning);
        buffer_putc(plain->out, '\n');
        rest += length + strspn(rest + length, " ");
        buffer_repeat(plain->out, " ", *rest ? indent : 0);
    }
    plain->out->failed |= scratch.failed;
    arena_free(&scratch);
}

void plain_log_line(Plain *plain, const LogLine *line, Meaning meaning)
{
    buffer_puts(plain->out, "  ");
    if (!isnan(line->time)) {
        plain_put(plain, timestamp_clock(line->time).text, MEANING_QUIET);
        buffer_putc(plain->out, ' ');
    }
    plain_put(plain, line->text, meaning);
    buffer_putc(plain->out, '\n');
}

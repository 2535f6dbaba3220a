#include "sources/readers/table/row.h"

#include "base/limits.h"
#include "base/text/number.h"
#include "sources/readers/lines.h"

#include <math.h>

/* A no-break space, as spreadsheets and web pages leave them, becomes an ordinary one. */
static const char *tidy(char **at)
{
    char *cell = *at, *in = strchrnul(cell, '\xc2'), *out = in;
    for (; *in; in++) {
        bool is_no_break = in[0] == '\xc2' && in[1] == '\xa0';
        *out++ = is_no_break ? ' ' : *in;
        in += is_no_break;
    }
    *at = in;
    while (out[-1] == ' ' || out[-1] == '\t')
        out--;
    *out = '\0';
    while (*cell == ' ' || *cell == '\t')
        cell++;
    return cell;
}

/* The cells get their addresses only now, when `bytes` no longer moves. */
static int finish(TextRow *row, Error *error)
{
    row->cells.count = row->filled = 0;
    if (buffer_check(&row->bytes, error))
        return -1;
    for (char *at = row->bytes.data; at && at < row->bytes.data + row->bytes.length;) {
        if (row->cells.count == LIMIT_COLUMNS)
            return error_set(error, ERROR_TOO_LARGE, "a row has more than the limit of %d columns",
                             LIMIT_COLUMNS);
        at++;
        const char *cell = tidy(&at);
        LIST_PUSH(&row->arena, &row->cells, cell);
        row->filled += *cell != '\0';
    }
    return arena_check(&row->arena, error);
}

/* Returns what follows the closing quote, or NULL when there is none. */
static const char *copy_quoted(Buffer *out, const char *at, const char *end)
{
    for (const char *quote; (quote = memchr(at, '"', (size_t)(end - at))); at = quote + 2) {
        bool is_doubled = quote + 1 < end && quote[1] == '"';
        buffer_append(out, at, (size_t)(quote - at) + is_doubled);
        if (!is_doubled)
            return quote + 1;
    }
    return NULL;
}

int text_row_split(TextRow *row, const char **at, const char *end, char separator, Error *error)
{
    buffer_set_length(&row->bytes, 0);
    const char *next = *at;
    do {
        buffer_putc(&row->bytes, '\0');
        const char *start = next;
        while (next < end && *next == ' ')
            next++;
        if (next < end && *next == '"')
            start = next = copy_quoted(&row->bytes, next + 1, end);
        if (!next)
            return error_set(error, ERROR_INPUT, "a quote is never closed");
        while (next < end && *next != separator && *next != '\n')
            next++;
        buffer_append(&row->bytes, start, (size_t)(next - start));
    } while (next < end && *next++ != '\n');
    *at = next;
    return finish(row, error);
}

/* Cells are padded by characters, and their own bars are not escaped. Without a rule, all cut. */
static bool cut_at_bars(Buffer *out, const char *line, const char *rule)
{
    buffer_set_length(out, 0);
    buffer_putc(out, '\0');
    bool follows_joint = false;
    for (const char *at = line; *at && *at != '\n'; at++) {
        bool is_joint = !rule && *at == '|';
        if (rule && *rule && *rule != '\n' && (*at & 0xc0) != 0x80)
            is_joint = strchr("+|", *rule++);
        if (is_joint && *at != '|')
            return false;
        if (!follows_joint || *at != ' ')
            buffer_putc(out, is_joint ? '\0' : *at);
        follows_joint = is_joint;
    }
    return !rule || rule + strcspn(rule, "+|\n") == line_end(rule);
}

int text_row_split_ruled(TextRow *row, const char *line, const char *rule, Error *error)
{
    if (!cut_at_bars(&row->bytes, line, rule))
        cut_at_bars(&row->bytes, line, NULL);
    return finish(row, error);
}

int text_row_from_json(TextRow *row, const cJSON *object, Error *error)
{
    if (!cJSON_IsObject(object))
        return error_set(error, ERROR_INPUT, "a row must be a JSON object");
    buffer_set_length(&row->bytes, 0);
    for (const cJSON *item = object->child; item; item = item->next) {
        buffer_putc(&row->bytes, '\0');
        if (cJSON_IsString(item))
            buffer_puts(&row->bytes, item->valuestring);
        else if (cJSON_IsNumber(item) && isfinite(item->valuedouble))
            buffer_puts(&row->bytes, number_exact(item->valuedouble).text);
    }
    return finish(row, error);
}

void text_row_free(TextRow *row)
{
    arena_free(&row->arena);
    buffer_free(&row->bytes);
}

const char *text_cell_indented(const char *cell)
{
    while (cell[-1] == ' ' || cell[-1] == '\t')
        cell--;
    return cell;
}

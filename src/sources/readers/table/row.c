#include "sources/readers/table/row.h"

#include "base/limits.h"
#include "base/text/number.h"
#include "sources/readers/table/lines.h"

#include <math.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* In `bytes` a NUL stands before each cell, so it is written even for the first. */
static void clear(TextRow *row)
{
    row->cells.count = row->filled = 0;
    buffer_set_length(&row->bytes, 0);
    buffer_putc(&row->bytes, '\0');
}

/* Ends a cell with this text. The cell gets its address in finish, when `bytes` no longer moves. */
static void add_cell(TextRow *row, const char *text, const char *end)
{
    if (row->cells.count > LIMIT_COLUMNS)
        return;
    buffer_append(&row->bytes, text, (size_t)(end - text));
    buffer_putc(&row->bytes, '\0');
    LIST_PUSH(&row->arena, &row->cells, "");
}

/* A no-break space, as spreadsheets and web pages leave them, becomes an ordinary one. */
static const char *tidy(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        bool is_no_break = at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1];
        *out++ = is_no_break ? ' ' : *at;
        at += is_no_break;
    }
    while (out > text && (out[-1] == ' ' || out[-1] == '\t'))
        out--;
    *out = '\0';
    return text + strspn(text, " \t");
}

static int finish(TextRow *row, Error *error)
{
    if (buffer_check(&row->bytes, error) || arena_check(&row->arena, error))
        return -1;
    if (row->cells.count > LIMIT_COLUMNS)
        return error_set(error, ERROR_TOO_LARGE, "a row has more than the limit of %d columns",
                         LIMIT_COLUMNS);
    char *text = row->bytes.data + 1;
    LIST_EACH (cell, &row->cells) {
        size_t length = strlen(text);
        *cell = tidy(text);
        row->filled += **cell != '\0';
        text += length + 1;
    }
    return 0;
}

const char *text_cell_indented(const char *cell)
{
    while (cell[-1] == ' ' || cell[-1] == '\t')
        cell--;
    return cell;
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
    clear(row);
    const char *next = *at;
    do {
        const char *start = next;
        while (next < end && *next == ' ')
            next++;
        if (next < end && *next == '"') {
            start = next = copy_quoted(&row->bytes, next + 1, end);
            if (!next)
                return error_set(error, ERROR_INPUT, "a quote is never closed");
        }
        while (next < end && *next != separator && *next != '\n')
            next++;
        add_cell(row, start, next);
    } while (next < end && *next++ != '\n');
    *at = next;
    return finish(row, error);
}

/* The one space after a bar is no part of the cell. */
static void add_padded(TextRow *row, const char *start, const char *end)
{
    add_cell(row, start + (start < end && *start == ' ' && row->cells.count > 0), end);
}

/* Cells are padded by characters, and their own bars are not escaped. */
static bool split_at_joints(TextRow *row, const char *line, const char *end, const char *rule)
{
    const char *start = line;
    for (; *rule && *rule != '\n'; rule++) {
        if (*rule == '+' || *rule == '|') {
            if (*line != '|')
                return false;
            add_padded(row, start, line);
            start = line + 1;
        }
        while (line < end && (*++line & 0xc0) == 0x80)
            continue;
    }
    add_padded(row, start, end);
    return true;
}

int text_row_split_ruled(TextRow *row, const char *line, const char *rule, Error *error)
{
    const char *end = line_end(line);
    clear(row);
    if (!split_at_joints(row, line, end, rule)) {
        clear(row);
        for (const char *bar; (bar = memchr(line, '|', (size_t)(end - line))); line = bar + 1)
            add_padded(row, line, bar);
        add_padded(row, line, end);
    }
    return finish(row, error);
}

int text_row_from_json(TextRow *row, const cJSON *object, Error *error)
{
    const cJSON *item;
    clear(row);
    cJSON_ArrayForEach (item, object) {
        ShortText number = {""};
        if (cJSON_IsNumber(item) && isfinite(item->valuedouble))
            number = number_exact(item->valuedouble);
        const char *text = cJSON_IsString(item) ? item->valuestring : number.text;
        add_cell(row, text, text + strlen(text));
    }
    return finish(row, error);
}

void text_row_free(TextRow *row)
{
    arena_free(&row->arena);
    buffer_free(&row->bytes);
}

#include "sources/readers/table/row.h"

#include "base/limits.h"
#include "sources/readers/table/lines.h"

#define NO_BREAK_SPACE "\xc2\xa0"

void row_clear(Row *row)
{
    row->cells.count = 0;
    if (row->bytes.data)
        buffer_set_length(&row->bytes, 0);
}

void row_add(Row *row, const char *text, size_t length)
{
    if (row->cells.count > LIMIT_COLUMNS)
        return;
    buffer_append(&row->bytes, text, length);
    buffer_putc(&row->bytes, '\0');
    LIST_PUSH(&row->arena, &row->cells, (Cell){0});
}

static size_t space_at(const char *at)
{
    return *at == ' ' || *at == '\t' ? 1 : strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void trim(Cell *cell, char *text, size_t length)
{
    cell->indented = cell->text = text;
    while (space_at(cell->text))
        cell->text += space_at(cell->text);
    for (char *end = text + length; end > cell->text; *end = '\0') {
        if (space_at(end - 1))
            end--;
        else if (end - cell->text >= 2 && space_at(end - 2) == 2)
            end -= 2;
        else
            break;
    }
}

int row_finish(Row *row, Error *error)
{
    if (buffer_check(&row->bytes, error) || arena_check(&row->arena, error))
        return -1;
    if (row->cells.count > LIMIT_COLUMNS)
        return error_set(error, ERROR_TOO_LARGE, "a row has more than the limit of %d columns",
                         LIMIT_COLUMNS);
    char *text = row->bytes.data;
    LIST_EACH (cell, &row->cells) {
        size_t length = strlen(text);
        trim(cell, text, length);
        text += length + 1;
    }
    return 0;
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

int row_split_delimited(Row *row, const char **at, const char *end, char separator, Error *error)
{
    row_clear(row);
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
        row_add(row, start, (size_t)(next - start));
    } while (next < end && *next++ != '\n');
    *at = next;
    return row_finish(row, error);
}

static void add_padded(Row *row, const char *start, const char *end)
{
    start += start < end && *start == ' ' && row->cells.count > 0;
    row_add(row, start, (size_t)(end - start));
}

/* Cells are padded by characters, and their own bars are not escaped. */
static bool split_at_joints(Row *row, const char *line, const char *end, const char *rule)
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

int row_split_ruled(Row *row, const char *line, const char *rule, Error *error)
{
    const char *end = line_end(line);
    row_clear(row);
    if (!split_at_joints(row, line, end, rule)) {
        row_clear(row);
        for (const char *bar; (bar = memchr(line, '|', (size_t)(end - line))); line = bar + 1)
            add_padded(row, line, bar);
        add_padded(row, line, end);
    }
    return row_finish(row, error);
}

size_t row_filled(const Row *row)
{
    size_t filled = 0;
    LIST_EACH (cell, &row->cells)
        filled += cell->is_typed || *cell->text;
    return filled;
}

void row_free(Row *row)
{
    arena_free(&row->arena);
    buffer_free(&row->bytes);
}

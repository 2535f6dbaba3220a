/* Finds where a table starts, and how its cells are separated. */
#include "base/text/text.h"
#include "sources/readers/table/cells.h"
#include "sources/readers/table/dates.h"
#include "sources/readers/table/lines.h"

#include <ctype.h>
#include <math.h>

enum { SEARCH_BYTES = 1 << 20, ROWS_TO_CONFIRM = 3 };

typedef struct Search {
    Table *table;
    const char *end;
    Row below;

} Search;

static bool split(Row *row, const char **at, const char *end, char separator)
{
    Error ignored;
    return *at < end && row_split_delimited(row, at, end, separator, &ignored) == 0;
}

static bool next_filled(Search *search, const char **at, char separator)
{
    while (split(&search->below, at, search->end, separator))
        if (row_filled(&search->below) > 0)
            return true;
    return false;
}

static bool has_number(const Row *row)
{
    LIST_EACH (cell, &row->cells)
        if (*cell->text && cell_kind(cell) != CELL_TEXT)
            return true;
    return false;
}

static bool looks_like_header(const Row *row)
{
    return row->cells.count >= 2 && row_filled(row) > 0 && !has_number(row);
}

/* A spreadsheet pads a title to the table's width, so count only the cells that hold something. */
static bool fits_under(const Row *header, const Row *row)
{
    if (row->cells.count < header->cells.count)
        return false;
    /* A first column without a title is an index. */
    bool has_index = !*header->cells.items[0].text;
    return row_filled(header) >= 2 || row_filled(row) <= 1 + (size_t)has_index;
}

/* Whether the rows from `at` on belong to the header that was just split. */
static bool heads_rows(Search *search, const char *line, const char *at, char separator)
{
    const Table *table = search->table;
    const Row *header = &table->row;
    const Row *below = &search->below;
    size_t width = header->cells.count;
    bool is_known = table_known_names(table, header) * 2 > width + 1;
    for (int i = 0; i < ROWS_TO_CONFIRM; i++) {
        if (!next_filled(search, &at, separator))
            return is_known;
        const char *first = below->cells.items[0].text;
        if (below->cells.count < 2 || *first == '{' || text_starts_with(first, "[{") ||
            text_starts_with(first, "[["))
            return false;
        if (has_number(below) && fits_under(header, below))
            return true;
        if (!looks_like_header(below))
            continue;
        /* Either this is the header, or a row of text lies under the one above. */
        if (below->cells.count != width || row_filled(below) > row_filled(header) ||
            row_filled(header) < 2 || table_known_names(table, below) >= 2 || line_is_chatter(line))
            return false;
        if (is_known)
            return true;
    }
    return false;
}

static void start_at(Table *table, const char *at, char separator)
{
    table->separator = separator;
    table->cursor.offset = (size_t)(at - table->cursor.text);
    table_take_header(table);
}

static bool open_delimited(Search *search, const char *line)
{
    Table *table = search->table;
    char best = 0;
    size_t widest = 0;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        const char *at = line;
        if (split(&table->row, &at, search->end, *separator) && table->row.cells.count > widest &&
            looks_like_header(&table->row) && heads_rows(search, line, at, *separator)) {
            best = *separator;
            widest = table->row.cells.count;
        }
    }
    if (!best || !split(&table->row, &line, search->end, best))
        return false;
    start_at(table, line, best);
    return true;
}

static bool open_ruled(Table *table, const char *line)
{
    const char *rule = line_next(line);
    if (!table_line_is_rule(rule) || table_line_is_rule(line))
        return false;
    bool has_joints = rule + strcspn(rule, "+|\n") != line_end(rule);
    if (has_joints ? line + strcspn(line, "|\n") == line_end(line) : !strstr(rule, " rows)"))
        return false;
    Error ignored;
    if (row_split_ruled(&table->row, line, rule, &ignored))
        return false;
    table->style = TABLE_RULED;
    table->rule = rule;
    start_at(table, rule, '|');
    return true;
}

/* A name such as "Wall time (ms)", unlike a title, a command or a spoilt number. */
static bool is_column_title(const char *text)
{
    size_t words = 1;
    for (const char *at = text; *at && *at != '(' && *at != '['; at++)
        words += at[0] != ' '                    ? 0
                 : isdigit((unsigned char)at[1]) ? 2
                                                 : isalpha((unsigned char)at[1]) != 0;
    return isalpha((unsigned char)*text) && words <= 2 && !strpbrk(text, ":$>,");
}

/* A spoilt number counts, so that it is reported instead of being taken as a title. */
static bool is_meant_as_number(const Cell *cell)
{
    const char *text = cell->text;
    bool is_spoilt = isdigit((unsigned char)*text) && !strpbrk(text, " :") &&
                     isnan(date_parse(text, true)) && isnan(date_parse(text, false));
    return is_spoilt || (*text == '#' && text_ends_with(text, "!")) || cell_kind(cell) != CELL_TEXT;
}

/* The header is the last name above the numbers; without one, the column has no name. */
static bool open_single_column(Search *search)
{
    Table *table = search->table;
    const char *header = NULL;
    const char *at = table->cursor.text;
    for (int i = 0; i < PREAMBLE_LINES; i++) {
        const char *line = at;
        if (!split(&table->row, &at, search->end, '\n'))
            break;
        Cell *cell = &table->row.cells.items[0];
        if (*cell->text && is_meant_as_number(cell)) {
            if (!header)
                cell->text = "";
            else if (split(&table->row, &header, search->end, '\n'))
                line = header;
            start_at(table, line, '\n');
            return true;
        }
        if (is_column_title(cell->text))
            header = line;
    }
    return false;
}

static bool find_header(Search *search)
{
    const char *line = search->table->cursor.text;
    for (int i = 0; i < PREAMBLE_LINES && line < search->end; i++, line = line_next(line))
        if (open_ruled(search->table, line) || open_delimited(search, line))
            return true;
    return open_single_column(search);
}

bool table_open(Table *table, const char *text, size_t length, KnownName *is_known)
{
    *table = (Table){.cursor = {.text = text, .length = length}, .is_known = is_known};
    Search search = {.table = table, .end = text + (length < SEARCH_BYTES ? length : SEARCH_BYTES)};
    bool found = find_header(&search);
    row_free(&search.below);
    if (!found)
        table_close(table);
    return found;
}

/* Finds where a table starts, and how its cells are separated. */
#include "sources/table/cells.h"
#include "sources/table/lines.h"

#include <ctype.h>

enum { SEARCH_BYTES = 1 << 20, ROWS_TO_CONFIRM = 3 };

typedef struct Search {
    Table *table;
    const char *end;
    Row below;
    const char *doubtful; /* a line that looked like a header, and lay on another */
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
    size_t filled = row_filled(row);
    /* A first column without a title is an index. */
    bool has_index = filled == 1 && row->cells.count == 2 && !*row->cells.items[0].text;
    return (filled >= 2 || has_index) && !has_number(row);
}

/* Whether the rows from `at` on fit under the header that was just split. */
static bool heads_rows(Search *search, const char *line, const char *at, char separator)
{
    const Table *table = search->table;
    const Row *below = &search->below;
    size_t width = table->row.cells.count;
    bool is_known = table_known_names(table, &table->row) * 2 > width + 1;
    if (!next_filled(search, &at, separator))
        return is_known;
    if (is_known && below->cells.count == width && table_known_names(table, below) < 2)
        return true;
    if (looks_like_header(below)) {
        if (below->cells.count == width && row_filled(&table->row) == width &&
            !line_is_chatter(line))
            search->doubtful = line;
        return false;
    }
    for (int i = 0; i < ROWS_TO_CONFIRM; i++) {
        if (has_number(below) && below->cells.count >= width)
            return true;
        if (!next_filled(search, &at, separator) || looks_like_header(below))
            break;
    }
    return is_known && !*at;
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

/* A name such as "Wall time (ms)", unlike a title or a command. */
static bool is_column_title(const char *text)
{
    size_t words = 1;
    for (const char *at = text; *at && *at != '(' && *at != '['; at++)
        words += at[0] == ' ' && isalnum((unsigned char)at[1]);
    return isalpha((unsigned char)*text) && words <= 2 && !strpbrk(text, ":$>,");
}

static void open_single_column(Search *search, const char *line, const char *above)
{
    Table *table = search->table;
    Error ignored;
    if (!above || !split(&table->row, &above, search->end, '\n') ||
        !is_column_title(table->row.cells.items[0].text)) {
        row_clear(&table->row);
        row_add(&table->row, "", 0);
        if (row_finish(&table->row, &ignored))
            table->row.cells.count = 0;
    }
    start_at(table, line, '\n');
}

static bool holds_one_number(Search *search, const char *line)
{
    return split(&search->below, &line, search->end, '\n') && *search->below.cells.items[0].text &&
           cell_kind(&search->below.cells.items[0]) != CELL_TEXT;
}

static bool find_header(Search *search)
{
    Table *table = search->table;
    const char *first_number = NULL;
    const char *above = NULL;
    const char *line = table->cursor.text;
    for (int i = 0; i < PREAMBLE_LINES && line < search->end; i++, line = line_next(line)) {
        if (open_ruled(table, line) || open_delimited(search, line))
            return true;
        if (!first_number && holds_one_number(search, line))
            first_number = line;
        else if (!first_number && *line != '\n')
            above = line;
    }
    if (first_number)
        open_single_column(search, first_number, above);
    return first_number;
}

bool table_open(Table *table, const char *text, size_t length, KnownName *is_known)
{
    *table = (Table){.cursor = {.text = text, .length = length}, .is_known = is_known};
    Search search = {.table = table, .end = text + (length < SEARCH_BYTES ? length : SEARCH_BYTES)};
    bool found = find_header(&search);
    row_free(&search.below);
    if (found && search.doubtful && table_known_names(table, &table->row) < 2)
        strings_add(&table->arena, &table->notes,
                    "line %zu was taken as a title, not as the header",
                    line_number(text, search.doubtful));
    if (!found)
        table_close(table);
    return found;
}

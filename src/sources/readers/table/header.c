#include "sources/readers/table/header.h"

#include "base/text/text.h"
#include "sources/readers/table/lines.h"
#include "sources/readers/table/spelling.h"

#include <ctype.h>

enum { SEARCH_BYTES = 1 << 20, ROWS_TO_CONFIRM = 3 };

static bool split(TextRow *row, const char **at, const char *end, char separator)
{
    Error ignored;
    return *at < end && text_row_split(row, at, end, separator, &ignored) == 0;
}

static bool has_cell(const TextRow *row, SpellingKind kind)
{
    LIST_EACH (cell, &row->cells)
        if (**cell && spelling_of(*cell).kind == kind)
            return true;
    return false;
}

static bool is_all_words(const TextRow *row)
{
    return !has_cell(row, SPELT_NUMBER) && !has_cell(row, SPELT_MISSING);
}

/*
 * Whether the row that was split from `line` is the header of those from `at` on. It is when one of
 * the next few rows has a number and is as wide, and none before that would make a better header.
 */
static bool heads_rows(const TextTable *table, TextRow *below, const char *line, const char *at,
                       const char *end, char separator)
{
    const TextRow *header = &table->row;
    size_t width = header->cells.count;
    bool is_known = text_table_known_names(table, header) * 2 > width + 1;
    for (int rows = 0; rows<ROWS_TO_CONFIRM; rows += below->filled> 0) {
        if (!split(below, &at, end, separator))
            return is_known;
        if (below->filled == 0)
            continue;
        const char *first = below->cells.items[0];
        if (below->cells.count < 2 || *first == '{' || text_starts_with(first, "[{") ||
            text_starts_with(first, "[["))
            return false;
        /* A spreadsheet pads a title to the table's width. An index column has no title. */
        bool is_title = header->filled < 2 && below->filled > 1 + (size_t) !*header->cells.items[0];
        bool has_numbers = !is_all_words(below);
        if ((has_numbers || has_cell(below, SPELT_AMOUNT)) && below->cells.count >= width &&
            !is_title)
            return true;
        if (has_numbers)
            continue;
        if (below->cells.count != width || below->filled > header->filled || header->filled < 2 ||
            text_table_known_names(table, below) >= 2 || line_is_chatter(line))
            return false;
        if (is_known)
            return true;
    }
    return false;
}

/* Of the separators that make the line a header, the one that gives most columns wins. */
static bool open_delimited(TextTable *table, const char *line, const char *end)
{
    TextRow *row = &table->row;
    TextRow below = {0};
    size_t widest = 1;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        const char *at = line;
        if (split(row, &at, end, *separator) && row->cells.count > widest && row->filled > 0 &&
            is_all_words(row) && heads_rows(table, &below, line, at, end, *separator)) {
            widest = row->cells.count;
            table->separator = *separator;
            text_table_take_header(table, at);
        }
    }
    text_row_free(&below);
    return widest > 1;
}

static bool open_ruled(TextTable *table, const char *line)
{
    const char *rule = line_next(line);
    if (!line_is_rule(rule) || line_is_rule(line))
        return false;
    bool has_joints = rule + strcspn(rule, "+|\n") != line_end(rule);
    bool has_bars = line + strcspn(line, "|\n") != line_end(line);
    Error ignored;
    if ((has_joints ? !has_bars : !strstr(rule, " rows)")) ||
        text_row_split_ruled(&table->row, line, rule, &ignored))
        return false;
    table->style = STYLE_RULED;
    table->rule = rule;
    text_table_take_header(table, rule);
    return true;
}

/* A name of one or two words, such as "Wall time (ms)", unlike a title or a command. */
static bool is_column_title(const char *text)
{
    size_t words = 1;
    for (const char *at = text; *at && *at != '(' && *at != '['; at++) {
        if (at[0] == ' ' && isdigit((unsigned char)at[1]))
            return false;
        words += at[0] == ' ' && isalpha((unsigned char)at[1]);
    }
    return isalpha((unsigned char)*text) && words <= 2 && !strpbrk(text, ":$>,");
}

/* A spoilt number counts, so that it is reported instead of being taken as a title. */
static bool is_meant_as_number(const char *text)
{
    if (isdigit((unsigned char)*text) && !strpbrk(text, " :") && !spelling_is_date(text))
        return true;
    return (*text == '#' && text_ends_with(text, "!")) ||
           (*text && spelling_of(text).kind != SPELT_TEXT);
}

/* The header is the last name above the numbers; without one, the column has no name. */
static bool open_single_column(TextTable *table, const char *end)
{
    const char *header = NULL;
    const char *line = table->cursor.text;
    const char *at = line;
    for (int i = 0; i < PREAMBLE_LINES && split(&table->row, &at, end, '\n'); i++, line = at) {
        if (!is_meant_as_number(table->row.cells.items[0])) {
            if (is_column_title(table->row.cells.items[0]))
                header = line;
            continue;
        }
        table->row.cells.items[0] = "";
        if (header && split(&table->row, &header, end, '\n'))
            line = header;
        table->separator = '\n';
        text_table_take_header(table, line);
        return true;
    }
    return false;
}

bool header_find(TextTable *table, const char *text, size_t length, KnownName *is_known)
{
    *table = (TextTable){.cursor = {.text = text, .length = length}, .is_known = is_known};
    const char *end = text + (length < SEARCH_BYTES ? length : SEARCH_BYTES);
    const char *line = text;
    for (int i = 0; i < PREAMBLE_LINES && line < end; i++, line = line_next(line))
        if (open_ruled(table, line) || open_delimited(table, line, end))
            return true;
    if (open_single_column(table, end))
        return true;
    text_table_close(table);
    return false;
}

#include "sources/readers/table/table.h"

#include "base/text/text.h"
#include "sources/readers/table/lines.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* What a line turned out to be. */
enum { STEP_FAILED = -1, STEP_END, STEP_ROW, STEP_SKIPPED };

ColumnName column_name(const char *title)
{
    ColumnName name;
    size_t length = 0;
    for (; *title && length + 1 < sizeof name.text; title++) {
        if (!strchr(" \t\n_-", *title))
            name.text[length++] = isascii(*title) ? (char)tolower(*title) : *title;
        else if (length > 0 && name.text[length - 1] != '_')
            name.text[length++] = '_';
    }
    name.text[length - (length > 0 && name.text[length - 1] == '_')] = '\0';
    return name;
}

static int place_error(const TextTable *table, Error *error)
{
    const char *text = table->cursor.text;
    return error_prefix(error, "line %zu", line_number(text, text + table->cursor.start));
}

int text_table_error(const TextTable *table, Error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(error, ERROR_INPUT, "%s", cause);
    return place_error(table, error);
}

static void add_column(TextTable *table, const char *title)
{
    Arena *arena = &table->arena;
    LIST_PUSH(arena, &table->titles, arena_strdup(arena, title));
    LIST_PUSH(arena, &table->names, arena_strdup(arena, column_name(title).text));
}

static void begin_header(TextTable *table, size_t first_row)
{
    table->titles = table->names = (Strings){0};
    table->facts = NULL;
    table->first = table->cursor;
    table->first.offset = first_row;
    table->rows = 0;
}

void text_table_take_header(TextTable *table, const char *at)
{
    table->cursor.offset = (size_t)(at - table->cursor.text);
    begin_header(table, table->cursor.offset);
    LIST_EACH (cell, &table->row.cells)
        add_column(table, *cell);
}

size_t text_table_known_names(const TextTable *table, const TextRow *row)
{
    size_t known = 0;
    LIST_EACH (cell, &row->cells)
        known += table->is_known(column_name(*cell).text);
    return known;
}

static bool repeats_header(const TextTable *table)
{
    const TextRow *row = &table->row;
    if (row->cells.count != table->titles.count)
        return false;
    for (size_t i = 0; i < row->cells.count; i++)
        if (strcasecmp(row->cells.items[i], table->titles.items[i]) != 0)
            return false;
    return true;
}

/* Several queries may have been printed into one file. */
static bool starts_another_export(const TextTable *table)
{
    return !strpbrk(table->row.cells.items[0], "0123456789") &&
           text_table_known_names(table, &table->row) * 2 > table->row.cells.count + 1;
}

static int fit_to_header(TextTable *table, const char *line, Error *error)
{
    TextRow *row = &table->row;
    size_t wanted = table->names.count;
    while (row->cells.count > wanted && !**LIST_LAST(&row->cells))
        row->cells.count--;
    bool fits = row->cells.count == wanted;
    if ((!fits || wanted == 1) && line_is_chatter(line))
        return STEP_SKIPPED;
    if (fits)
        return STEP_ROW;
    return text_table_error(table, error, "the row has %zu cell%s, but the header has %zu",
                            row->cells.count, text_plural(row->cells.count), wanted);
}

static int step_delimited(TextTable *table, const char *line, Error *error)
{
    const char *text = table->cursor.text;
    const char *at = line;
    if (text_row_split(&table->row, &at, text + table->cursor.length, table->separator, error))
        return place_error(table, error);
    table->cursor.offset = (size_t)(at - text);
    if (table->row.filled == 0 || line + strspn(line, ",; ") == line_end(line) ||
        repeats_header(table))
        return STEP_SKIPPED;
    if (!starts_another_export(table))
        return fit_to_header(table, line, error);
    text_table_take_header(table, at);
    return STEP_SKIPPED;
}

/* finelog ends a table with a line such as "(4 rows)". */
static bool take_footer(TextTable *table, const char *line)
{
    char *after = NULL;
    if (line[0] != '(' || !isdigit((unsigned char)line[1]))
        return false;
    unsigned long long stated = strtoull(line + 1, &after, 10);
    if (strncmp(after, " row", 4) != 0)
        return false;
    if (stated != table->rows && table->notes.count == 0)
        strings_add(&table->arena, &table->notes,
                    "the table says that it has %llu rows, but has %zu", stated, table->rows);
    table->rule = NULL;
    return true;
}

static int step_ruled(TextTable *table, const char *line, Error *error)
{
    const char *next = line_next(line);
    table->cursor.offset = (size_t)(next - table->cursor.text);
    if (line_is_rule(line) || (table->rule && take_footer(table, line)))
        return STEP_SKIPPED;
    /* A boxed table also has a rule under its last row. */
    bool is_header = line_is_rule(next) && !(table->rule && *next == '+');
    if (is_header)
        table->rule = next;
    if (!table->rule)
        return STEP_SKIPPED;
    if (text_row_split_ruled(&table->row, line, table->rule, error))
        return place_error(table, error);
    if (is_header)
        text_table_take_header(table, next);
    return is_header || table->row.filled == 0 ? STEP_SKIPPED : fit_to_header(table, line, error);
}

static bool has_same_keys(const TextTable *table, const cJSON *record)
{
    const cJSON *item = record->child;
    LIST_EACH (title, &table->titles) {
        if (!item || strcmp(item->string, *title) != 0)
            return false;
        item = item->next;
    }
    return !item;
}

static int take_record(TextTable *table, const cJSON *record, Error *error)
{
    if (!cJSON_IsObject(record))
        return text_table_error(table, error, "a row must be a JSON object");
    if (text_row_from_json(&table->row, record, error))
        return place_error(table, error);
    if (table->row.filled == 0)
        return STEP_SKIPPED;
    if (!has_same_keys(table, record)) {
        const cJSON *item;
        begin_header(table, table->cursor.start);
        cJSON_ArrayForEach (item, record)
            add_column(table, item->string);
    }
    return STEP_ROW;
}

static int step(TextTable *table, Error *error)
{
    if (table->style == STYLE_JSON) {
        cJSON *record;
        if (json_records_next(&record, &table->cursor, NULL, error))
            return STEP_FAILED;
        int result = record ? take_record(table, record, error) : STEP_END;
        cJSON_Delete(record);
        return result;
    }
    table->cursor.start = table->cursor.offset;
    const char *line = table->cursor.text + table->cursor.offset;
    if (*line)
        return table->style == STYLE_RULED ? step_ruled(table, line, error)
                                           : step_delimited(table, line, error);
    if (table->rule && *table->rule == '-')
        strings_add(&table->arena, &table->notes,
                    "the table lacks its last line, \"(N rows)\", so it may be cut short");
    return STEP_END;
}

int text_table_next(TextTable *table, Error *error)
{
    int result;
    if (table->rows > 0 && table->row.cells.count > 0)
        text_copy(table->above.text, sizeof table->above.text, *LIST_LAST(&table->row.cells));
    do {
        if (arena_check(&table->arena, error))
            return -1;
        result = step(table, error);
    } while (result == STEP_SKIPPED);
    if (result != STEP_ROW)
        return result;
    table->rows++;
    if (arena_check(&table->arena, error))
        return -1;
    assert(table->row.cells.count == table->names.count);
    return 1;
}

int text_table_next_alike(TextTable *table, Error *error)
{
    size_t first = table->first.offset;
    int result = text_table_next(table, error);
    return result > 0 && table->first.offset != first ? 0 : result;
}

bool text_table_may_be_cut(const TextTable *table)
{
    const JsonRecords *cursor = &table->cursor;
    if (table->style != STYLE_DELIMITED || cursor->offset < cursor->length ||
        strchr("\n\"", cursor->text[cursor->length - 1]))
        return false;
    const char *last = *LIST_LAST(&table->row.cells);
    const char *decimals = strpbrk(last, ".,");
    const char *decimals_above = strpbrk(table->above.text, ".,");
    return isdigit((unsigned char)last[*last == '-']) &&
           (!decimals || (decimals_above && strlen(decimals) < strlen(decimals_above)));
}

void text_table_open_json(TextTable *table, const JsonRecords *records)
{
    *table = (TextTable){.cursor = *records, .first = *records, .style = STYLE_JSON};
}

TextTable text_table_again(const TextTable *table)
{
    return (TextTable){.cursor = table->first,
                       .first = table->first,
                       .style = table->style,
                       .separator = table->separator,
                       .rule = table->rule,
                       .is_known = table->is_known,
                       .titles = table->titles,
                       .names = table->names};
}

void text_table_close(TextTable *table)
{
    text_row_free(&table->row);
    arena_free(&table->arena);
}

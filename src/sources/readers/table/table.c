#include "sources/readers/table/table.h"

#include "sources/readers/table/lines.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What a line turned out to be. */
enum { STEP_FAILED = -1, STEP_END, STEP_ROW, STEP_SKIPPED };

ColumnName table_name(const char *title)
{
    ColumnName name;
    size_t length = 0;
    for (; *title && length + 1 < sizeof name.text; title++) {
        if (!strchr(" \t\n_-", *title))
            name.text[length++] =
                *title >= 'A' && *title <= 'Z' ? (char)(*title - 'A' + 'a') : *title;
        else if (length > 0 && name.text[length - 1] != '_')
            name.text[length++] = '_';
    }
    name.text[length - (length > 0 && name.text[length - 1] == '_')] = '\0';
    return name;
}

static int place_error(const Table *table, Error *error)
{
    const char *text = table->cursor.text;
    return error_prefix(error, "line %zu", line_number(text, text + table->cursor.start));
}

int table_error(const Table *table, Error *error, const char *format, ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(error, ERROR_INPUT, "%s", cause);
    return place_error(table, error);
}

static void begin_header(Table *table)
{
    table->titles = table->names = (Strings){0};
    table->habits = (Habits){0};
    table->first = table->cursor;
    table->rows = 0;
}

static void add_column(Table *table, const char *title)
{
    Arena *arena = &table->arena;
    LIST_PUSH(arena, &table->titles, arena_strdup(arena, title));
    LIST_PUSH(arena, &table->names, arena_strdup(arena, table_name(title).text));
}

void table_take_header(Table *table)
{
    begin_header(table);
    LIST_EACH (cell, &table->row.cells)
        add_column(table, cell->text);
}

size_t table_known_names(const Table *table, const Row *row)
{
    size_t known = 0;
    LIST_EACH (cell, &row->cells)
        known += table->is_known(table_name(cell->text).text);
    return known;
}

bool table_line_is_rule(const char *line)
{
    size_t length = strspn(line, "-+|: ");
    return line + length == line_end(line) && memmem(line, length, "--", 2);
}

static bool repeats_header(const Table *table)
{
    const Row *row = &table->row;
    if (row->cells.count != table->titles.count)
        return false;
    for (size_t i = 0; i < row->cells.count; i++)
        if (strcasecmp(row->cells.items[i].text, table->titles.items[i]) != 0)
            return false;
    return true;
}

static bool starts_another_export(const Table *table)
{
    return !strpbrk(table->row.cells.items[0].text, "0123456789") &&
           table_known_names(table, &table->row) * 2 > table->row.cells.count + 1;
}

static int fit_to_header(Table *table, const char *line, Error *error)
{
    Row *row = &table->row;
    size_t wanted = table->names.count;
    while (row->cells.count > wanted && !*LIST_LAST(&row->cells)->text)
        row->cells.count--;
    bool fits = row->cells.count == wanted;
    if ((!fits || wanted == 1) && line_is_chatter(line))
        return STEP_SKIPPED;
    if (fits)
        return STEP_ROW;
    return table_error(table, error, "the row has %zu cell%s, but the header has %zu",
                       row->cells.count, row->cells.count == 1 ? "" : "s", wanted);
}

static int step_delimited(Table *table, const char *line, Error *error)
{
    const char *text = table->cursor.text;
    const char *at = line;
    if (row_split_delimited(&table->row, &at, text + table->cursor.length, table->separator, error))
        return place_error(table, error);
    table->cursor.offset = (size_t)(at - text);
    if (row_filled(&table->row) == 0 || line + strspn(line, ",; ") == line_end(line) ||
        repeats_header(table))
        return STEP_SKIPPED;
    if (!starts_another_export(table))
        return fit_to_header(table, line, error);
    table_take_header(table);
    return STEP_SKIPPED;
}

/* "(4 rows)" */
static bool take_footer(Table *table, const char *line)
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

static int step_ruled(Table *table, const char *line, Error *error)
{
    const char *next = line_next(line);
    table->cursor.offset = (size_t)(next - table->cursor.text);
    if (table_line_is_rule(line) || (table->rule && take_footer(table, line)))
        return STEP_SKIPPED;
    /* A boxed table also has a rule under its last row. */
    bool is_header = table_line_is_rule(next) && !(table->rule && *next == '+');
    if (is_header)
        table->rule = next;
    if (!table->rule)
        return STEP_SKIPPED;
    if (row_split_ruled(&table->row, line, table->rule, error))
        return place_error(table, error);
    if (is_header)
        table_take_header(table);
    return is_header || row_filled(&table->row) == 0 ? STEP_SKIPPED
                                                     : fit_to_header(table, line, error);
}

static bool has_same_keys(const Table *table, const cJSON *record)
{
    const cJSON *item = record->child;
    LIST_EACH (title, &table->titles) {
        if (!item || strcmp(item->string, *title) != 0)
            return false;
        item = item->next;
    }
    return !item;
}

static int take_record(Table *table, const cJSON *record, Error *error)
{
    if (!cJSON_IsObject(record))
        return table_error(table, error, "a row must be a JSON object");
    const cJSON *item;
    row_clear(&table->row);
    cJSON_ArrayForEach (item, record) {
        const char *text = cJSON_IsString(item) ? item->valuestring : "";
        row_add(&table->row, text, strlen(text));
    }
    if (row_finish(&table->row, error))
        return place_error(table, error);
    item = record->child;
    LIST_EACH (cell, &table->row.cells) {
        cell->is_typed = cJSON_IsNumber(item);
        cell->number = cell->is_typed ? json_number(item) : NAN;
        item = item->next;
    }
    if (row_filled(&table->row) == 0)
        return STEP_SKIPPED;
    if (!has_same_keys(table, record)) {
        begin_header(table);
        table->first.offset = table->cursor.start;
        cJSON_ArrayForEach (item, record)
            add_column(table, item->string);
    }
    return STEP_ROW;
}

static int step(Table *table, Error *error)
{
    if (table->style == TABLE_JSON) {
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
        return table->style == TABLE_RULED ? step_ruled(table, line, error)
                                           : step_delimited(table, line, error);
    if (table->rule && *table->rule == '-')
        strings_add(&table->arena, &table->notes,
                    "the table lacks its last line, \"(N rows)\", so it may be cut short");
    return STEP_END;
}

int table_next(Table *table, Error *error)
{
    int result;
    do {
        if (arena_check(&table->arena, error))
            return -1;
        result = step(table, error);
    } while (result == STEP_SKIPPED);
    table->rows += result == STEP_ROW;
    return result == STEP_ROW && arena_check(&table->arena, error) ? -1 : result;
}

int table_next_alike(Table *table, Error *error)
{
    size_t first = table->first.offset;
    int result = table_next(table, error);
    return result > 0 && table->first.offset != first ? 0 : result;
}

void table_open_json(Table *table, const JsonRecords *records)
{
    *table = (Table){.cursor = *records, .first = *records, .style = TABLE_JSON};
}

Table table_again(const Table *table)
{
    return (Table){.cursor = table->first,
                   .first = table->first,
                   .style = table->style,
                   .separator = table->separator,
                   .rule = table->rule,
                   .is_known = table->is_known,
                   .titles = table->titles,
                   .names = table->names};
}

void table_close(Table *table)
{
    row_free(&table->row);
    arena_free(&table->arena);
}

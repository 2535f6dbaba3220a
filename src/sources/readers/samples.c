/* Plain tables of samples: long, wide, or one number a line. */
#include "base/os/file.h"
#include "base/text/text.h"
#include "sources/readers/sample_columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct Sheet {
    Reading *reading;
    Table *table;
    SampleColumns columns;
    SeriesName name;
    bool has_one_value;
} Sheet;

static Direction direction_from_name(const char *metric)
{
    static const char *const higher[] = {"throughput", "bandwidth", "speed"};
    static const char *const lower[] = {"time",   "latency", "duration", "elapsed",
                                        "memory", "rss",     "allocs"};
    for (size_t i = 0; i < COUNT_OF(higher); i++)
        if (strcasestr(metric, higher[i]))
            return BETTER_HIGHER;
    for (size_t i = 0; i < COUNT_OF(lower); i++)
        if (strcasestr(metric, lower[i]) && !strcasestr(metric, "uptime"))
            return BETTER_LOWER;
    return BETTER_UNKNOWN;
}

static const char *cell_with_role(const Sheet *sheet, Role role)
{
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.items[i].role == role)
            return sheet->table->row.cells.items[i].text;
    return NULL;
}

static int add_sample(Sheet *sheet, size_t index, const char *metric, const char *unit,
                      Error *error)
{
    Reading *reading = sheet->reading;
    const SampleColumn *column = &sheet->columns.items[index];
    double value;
    if (table_number(&value, sheet->table, index, false, error))
        return -1;
    if (metric && !*metric)
        return isnan(value) ? 0 : table_error(sheet->table, error, "the metric's name is empty");
    sheet->name.metric = metric ? metric : column->name;
    sheet->name.unit = unit && *unit && (sheet->has_one_value || strstr(column->name, "time"))
                           ? unit
                           : column->unit;
    if (reading_splits_on(reading, "column")) {
        name_set(&sheet->name, reading->arena, "column", column->name);
        sheet->name.metric = "value";
    }
    Series *series = reading_series(reading, &sheet->name, error);
    if (!series)
        return -1;
    if (series->values.count == 0 && unit_direction(series->unit) == BETTER_UNKNOWN)
        series->better = direction_from_name(series->metric);
    return reading_add_value(reading, series, value, error);
}

/* A row of totals or means, as people add under a sheet. A scenario may have such a name too. */
static bool is_summary_row(const Sheet *sheet)
{
    const Cell *cells = sheet->table->row.cells.items;
    if (!word_is_among(table_name(cells[0].text).text,
                       " average avg max mean median min stddev sum total totals "))
        return false;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        Role role = sheet->columns.items[i].role;
        bool names_series = role == ROLE_DIMENSION || role == ROLE_METRIC;
        if (i == 0 ? !names_series : (names_series || role == ROLE_COUNTER) && !*cells[i].text)
            return true;
    }
    return false;
}

static void name_dimension(Sheet *sheet, const SampleColumn *column, const char *value)
{
    Arena *arena = sheet->reading->arena;
    if (column->is_quantity && value[whole_length(value)])
        value = arena_strndup(arena, value, whole_length(value));
    name_set(&sheet->name, arena, *column->name ? column->name : "name", value);
}

static int add_row(Sheet *sheet, Error *error)
{
    const Cell *cells = sheet->table->row.cells.items;
    if (is_summary_row(sheet)) {
        reading_note(sheet->reading, "left out the row named %s", cells[0].text);
        return 0;
    }
    sheet->name.dimensions.count = 0;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const SampleColumn *column = &sheet->columns.items[i];
        if (column->role == ROLE_COUNTER && cell_kind(&cells[i]) == CELL_TEXT)
            return table_error(sheet->table, error,
                               "'%.60s' does not number a row; remove the row if it is no sample",
                               cells[i].text);
        if (column->role == ROLE_DIMENSION && *cells[i].text)
            name_dimension(sheet, column, cells[i].text);
    }
    const char *metric = cell_with_role(sheet, ROLE_METRIC);
    const char *unit = cell_with_role(sheet, ROLE_UNIT);
    /* The columns of a wide table need not be equally long. */
    for (size_t i = 0; i < sheet->columns.count; i++)
        if (sheet->columns.items[i].role == ROLE_VALUE &&
            (*cells[i].text || sheet->has_one_value) && add_sample(sheet, i, metric, unit, error))
            return -1;
    return 0;
}

/* In a folder, run1.txt and run2.txt are repeats, but latency.txt and memory.txt are not. */
static const char *name_bare_numbers(const Reading *reading)
{
    const char *name = reading->path_in_tree ? file_base_name(reading->arena, reading->path) : "";
    size_t length = strcspn(name, ".");
    while (length > 0 && strchr(DIGITS "-_ ", name[length - 1]))
        length--;
    return length ? arena_strndup(reading->arena, name, length) : "value";
}

/* "1,102" and "2,98" are more likely two columns than decimal commas. */
static int counts_rows(bool *counts, const Table *table, Error *error)
{
    Table ahead = table_again(table);
    unsigned long previous = 0;
    int result = 0;
    *counts = true;
    while (*counts && (result = table_next(&ahead, error)) > 0) {
        char *after = NULL;
        unsigned long number = strtoul(ahead.row.cells.items[0].text, &after, 10);
        *counts = *after == ',' && (ahead.rows == 1 ? number <= 1 : number == previous + 1);
        previous = number;
    }
    *counts &= ahead.rows > 1;
    table_close(&ahead);
    return result < 0 ? -1 : 0;
}

static const char *fault_of(const Table *table)
{
    const Strings *names = &table->names;
    if (table->style == TABLE_JSON)
        return UNKNOWN_JSON;
    if (table->style == TABLE_RULED &&
        (strstr(table->cursor.text, " rows)") || strstr(table->cursor.text, " row)")))
        return "it is the output of a query, but has none of Zephyr's columns";
    if (strstr(table->cursor.text, ",vs base,"))
        return BENCHSTAT_OUTPUT;
    if (table->rows == 0)
        return "it holds no rows";
    if (strings_contain(names, "sample_measured_value"))
        return "it is criterion's raw.csv; name the criterion folder instead";
    if ((strings_contain(names, "mean") &&
         (strings_contain(names, "stddev") || strings_contain(names, "std"))) ||
        strings_contain(names, "score_error_(99.9%)"))
        return "it holds summaries, not samples; have the tool write JSON instead";
    return NULL;
}

int samples_read(Reading *reading, Table *table, Error *error)
{
    if (fault_of(table))
        return reading_pass_over(reading, "%s", fault_of(table));
    Sheet sheet = {.reading = reading, .table = table};
    if (sample_columns_find(&sheet.columns, reading, table, error))
        return -1;
    size_t values = sample_columns_count(&sheet.columns, ROLE_VALUE);
    if (values == 0)
        return reading_pass_over(reading,
                                 "none of its columns holds measurements as plain numbers");
    sheet.has_one_value = values == 1;

    if (sheet.columns.count == 1 && !*sheet.columns.items[0].name) {
        bool has_index = false;
        if (counts_rows(&has_index, table, error))
            return -1;
        if (has_index)
            return reading_pass_over(reading,
                                     "it seems to have two columns, but no header to name them");
        sheet.columns.items[0].name = name_bare_numbers(reading);
    }
    int result = 1;
    size_t first = table->first.offset;
    for (; result > 0; result = table_next_alike(table, error))
        if (add_row(&sheet, error))
            return -1;
    if (result == 0 && table->first.offset != first)
        return table_error(table, error,
                           "another table starts above this line; give each a file of its own");
    return result;
}

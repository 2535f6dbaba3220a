#include "sources/readers/samples.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "sources/readers/sample_runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>

#define DIGITS "0123456789"

typedef struct SampleTable {
    Reading *reading;
    TextTable *table;
    SampleColumns columns;
    SampleRuns runs;
    SeriesName name;
    const char *row_metric; /* these two are cells of the present row, or NULL */
    const char *row_unit;
    bool has_one_value;
    Strings labels;      /* the metrics, and each dimension as key=value */
    Map by_folded_label; /* an index among those */
} SampleTable;

static const char *cell_with_role(const SampleTable *samples, ColumnRole role)
{
    for (size_t i = 0; i < samples->columns.count; i++)
        if (samples->columns.items[i].role == role)
            return samples->table->row.cells.items[i];
    return NULL;
}

/* "Parse" and "parse." may be two benchmarks or one that was mistyped. They stay two, with a note.
 */
static void note_look_alike(SampleTable *samples, const char *label)
{
    Arena *arena = samples->reading->arena;
    size_t length = strlen(label) - (size_t)text_ends_with(label, ".");
    uint8_t *folded =
        u8_casefold((const uint8_t *)label, length, NULL, UNINORM_NFKC, NULL, &length);
    const char *key = folded ? arena_strndup(arena, (const char *)folded, length) : "";
    free(folded);
    size_t first = map_get(&samples->by_folded_label, key);
    if (first == MAP_MISSING && LIST_PUSH(arena, &samples->labels, label))
        map_put(arena, &samples->by_folded_label, key, samples->labels.count - 1);
    else if (first != MAP_MISSING && strcmp(samples->labels.items[first], label) != 0)
        reading_note(samples->reading,
                     "'%.200s' and '%.200s' look alike, but name different series",
                     samples->labels.items[first], label);
}

/* A copy that stops inside its last number leaves one that is far from the series' others. */
static bool is_cut_off(const SampleTable *samples, const Series *series, double value)
{
    const char *above = samples->table->above.text;
    double least = NAN;
    double most = NAN;
    LIST_EACH (each, &series->values) {
        least = fmin(least, fabs(*each));
        most = fmax(most, fabs(*each));
    }
    bool has_decimals = strpbrk(above, ".,");
    const char *text = *LIST_LAST(&samples->table->row.cells);
    bool is_cut = fabs(value) * (has_decimals ? 1.5 : 5) < least ||
                  (strcasestr(above, "e-") && fabs(value) > 5 * most);
    if (is_cut || (isnan(least) && strlen(text) + !has_decimals < strlen(above)))
        reading_note(samples->reading,
                     "the last number, %s, has no line end after it, and may be cut short%s", text,
                     is_cut ? "; it was left out" : "");
    return is_cut;
}

/* The cell's own unit comes first, then the row's, and then the title's. */
static int add_sample(SampleTable *samples, size_t index, Error *error)
{
    Reading *reading = samples->reading;
    TextTable *table = samples->table;
    const SampleColumn *column = &samples->columns.items[index];
    const char *metric = samples->row_metric;
    const char *row_unit = samples->row_unit;
    const char *unit;
    double value;
    if (text_cell_number(&value, &unit, table, index, false, error))
        return -1;
    if (metric && !*metric)
        return isnan(value) ? 0 : text_table_error(table, error, "the metric's name is empty");
    if (!*unit && row_unit && (samples->has_one_value || strstr(column->name, "time")))
        unit = row_unit;
    if (!*unit)
        unit = column->unit;
    if (!*unit && !metric && column->facts->count[SPELT_AMOUNT] > 0)
        return isnan(value)
                   ? 0
                   : text_cell_error(table, index,
                                     "has no unit, though other cells of its column do", error);

    samples->name.metric = metric ? metric : column->name;
    samples->name.unit = unit;
    if (reading_splits_on(reading, "column")) {
        name_set(&samples->name, reading->arena, "column", column->name);
        samples->name.metric = "value";
    }
    Series *series = reading_series(reading, &samples->name, error);
    if (!series)
        return -1;
    if (series->values.count == 0) {
        note_look_alike(samples, series->metric);
        LIST_EACH (each, &series->dimensions)
            note_look_alike(samples, arena_printf(reading->arena, "%s=%s", each->key, each->value));
        if (unit_direction(series->unit) == BETTER_UNKNOWN)
            series->better = direction_from_name(series->metric);
    }
    if (index + 1 == samples->columns.count && text_table_may_be_cut(table) &&
        is_cut_off(samples, series, value))
        return 0;
    return reading_add_value(reading, series, value, error);
}

/* A row of totals or means, as people add under a sheet. A scenario may have such a name too. */
static bool is_summary_row(const SampleTable *samples)
{
    const char *const *cells = samples->table->row.cells.items;
    if (!word_is_among(column_name(cells[0]).text,
                       " average avg max mean median min stddev sum total totals "))
        return false;
    for (size_t i = 0; i < samples->columns.count; i++) {
        ColumnRole role = samples->columns.items[i].role;
        bool names_series = role == COLUMN_DIMENSION || role == COLUMN_METRIC;
        const char *first = samples->columns.items[i].facts->first;
        bool describes_row =
            names_series || role == COLUMN_COUNTER || (first && spelling_is_date(first));
        if (i == 0 ? !names_series : describes_row && !*cells[i])
            return true;
    }
    return false;
}

static void name_dimension(SampleTable *samples, const SampleColumn *column, const char *value)
{
    Arena *arena = samples->reading->arena;
    /* A data frame writes 4 as 4.0, but 4.000 may be four thousand. */
    size_t whole = strcspn(value, ".,");
    size_t zeros = value[whole] ? strspn(value + whole + 1, "0") : 0;
    if (column->is_quantity && zeros > 0 && zeros != 3 && !value[whole + 1 + zeros])
        value = arena_strndup(arena, value, whole);
    name_set(&samples->name, arena, *column->name ? column->name : "name", value);
}

static int add_row(SampleTable *samples, Error *error)
{
    const char *const *cells = samples->table->row.cells.items;
    if (is_summary_row(samples)) {
        reading_note(samples->reading, "left out the row named %s", cells[0]);
        return 0;
    }
    if (sample_runs_take_row(&samples->runs, samples->reading, samples->table, error))
        return -1;
    samples->row_metric = cell_with_role(samples, COLUMN_METRIC);
    samples->row_unit = cell_with_role(samples, COLUMN_UNIT);
    samples->name.dimensions.count = 0;
    for (size_t i = 0; i < samples->columns.count; i++) {
        const SampleColumn *column = &samples->columns.items[i];
        if (column->role == COLUMN_COUNTER && spelling_of(cells[i]).kind >= SPELT_AMOUNT)
            return text_table_error(
                samples->table, error,
                "'%.60s' does not number a row; remove the row if it is no sample", cells[i]);
        if (column->role == COLUMN_DIMENSION && *cells[i])
            name_dimension(samples, column, cells[i]);
    }
    /* The columns of a wide table need not be equally long. */
    for (size_t i = 0; i < samples->columns.count; i++)
        if (samples->columns.items[i].role == COLUMN_VALUE &&
            (*cells[i] || samples->has_one_value) && add_sample(samples, i, error))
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

static const char *fault_of(const TextTable *table)
{
    const Strings *names = &table->names;
    if (table->style == STYLE_JSON)
        return UNKNOWN_JSON;
    if (table->style == STYLE_RULED &&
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

int samples_read(Reading *reading, TextTable *table, Error *error)
{
    if (fault_of(table))
        return reading_pass_over(reading, "%s", fault_of(table));
    SampleTable samples = {.reading = reading, .table = table};
    if (sample_columns_find(&samples.columns, reading, table, error))
        return -1;
    samples.runs = sample_runs_find(reading, &samples.columns);
    size_t values = sample_columns_count(&samples.columns, COLUMN_VALUE);
    if (values == 0)
        return reading_pass_over(reading,
                                 "none of its columns holds measurements as plain numbers");
    samples.has_one_value = values == 1;

    if (samples.columns.count == 1 && !*samples.columns.items[0].name) {
        /* Lines such as "1,102" and "2,98" are more likely two columns than decimal commas. */
        const ColumnFacts *facts = table->facts;
        if (facts->first && strchr(facts->first, ',') && facts->jumps == 0 && facts->steps > 0 &&
            facts->steps + 1 == facts->count[SPELT_NUMBER])
            return reading_pass_over(reading,
                                     "it seems to have two columns, but no header to name them");
        samples.columns.items[0].name = name_bare_numbers(reading);
    }
    int result = 1;
    size_t first = table->first.offset;
    for (; result > 0; result = text_table_next_alike(table, error))
        if (add_row(&samples, error))
            return -1;
    if (result == 0 && table->first.offset != first)
        return text_table_error(
            table, error, "another table starts above this line; give each a file of its own");
    return result < 0 ? -1 : sample_runs_finish(&samples.runs, reading, error);
}

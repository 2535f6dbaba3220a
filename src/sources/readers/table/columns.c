#include "sources/readers/sample_columns.h"

#include "base/text/text.h"

#include <ctype.h>
#include <string.h>

/* The titles that tell a column's role. */
#define COUNTERS                                                                                   \
    " # i id idx index iter iteration iterations no pass rep repeat repetition replicate round "   \
    "row run run_id sample seed seq step trial unnamed:_0 "
#define CLOCKS " date datetime epoch epoch_ms timestamp ts "
#define PARAMETERS                                                                                 \
    " batch batch_size block_size clients concurrency connections cores cpus depth input_size "    \
    "jobs length level n procs queue_depth size threads vcpus workers "
#define LABELS                                                                                     \
    " arm benchmark build case config group label model name release scenario test variant "       \
    "version "
#define ORIGINS " branch commit host hostname machine revision run_id sha "
#define REMARKS " comment comments description notes remark remarks "
#define METRICS " metric metric_name measure "
#define VALUES " value values result measurement score "
#define MEASURES " p50 p90 p95 p99 real wall "
#define UNITS " unit units time_unit "

bool word_is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && !strchr(word, ' ') && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

Direction direction_from_name(const char *metric)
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

size_t sample_columns_count(const SampleColumns *columns, ColumnRole role)
{
    size_t count = 0;
    LIST_EACH (column, columns)
        count += column->role == role;
    return count;
}

/* The unit that ends a name such as time_ms, bytes_per_sec or read_mb_s; or "". */
static const char *unit_in_name(Arena *arena, const char *name)
{
    Strings words = text_split(arena, name, '_');
    if (words.count == 0)
        return "";
    const char *const *last = LIST_LAST(&words);
    const char *unit = *last;
    int per = text_index("per", words.items, words.count - 1);
    if (per > 0)
        unit = arena_printf(arena, "%s/%s", words.items[per - 1],
                            strstr(name, "_per_") + strlen("_per_"));
    else if (words.count > 1 && word_is_among(*last, " s sec ") &&
             word_is_among(last[-1], " b kb mb gb kib mib gib bytes ops req items "))
        unit = arena_printf(arena, "%s/s", last[-1]);
    return unit_is_known(unit) && !word_is_among(unit, " b d h min day hour ") ? unit : "";
}

/* A title may end in its unit, as "Time (ms)" and "time [ms]" do. */
static SampleColumn name_column(Arena *arena, const char *title, const char *name)
{
    static const char *const brackets[][2] = {{"(", ")"}, {"[", "]"}, {"（", "）"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        const char *open = strstr(title, brackets[i][0]);
        if (!open || open == title || !text_ends_with(open, brackets[i][1]))
            continue;
        const char *inside = open + strlen(brackets[i][0]);
        const char *unit = arena_strndup(arena, inside, strlen(inside) - strlen(brackets[i][1]));
        const char *bare = arena_strndup(arena, title, (size_t)(open - title));
        if (unit_is_known(unit))
            return (SampleColumn){.name = arena_strdup(arena, column_name(bare).text),
                                  .unit = unit};
    }
    return (SampleColumn){.name = arena_strdup(arena, name), .unit = unit_in_name(arena, name)};
}

static size_t count_numbers(const SampleColumn *column)
{
    return column->facts->count[SPELT_NUMBER] + column->facts->count[SPELT_AMOUNT];
}

/* Memory and timeouts are as often set as measured. */
static bool is_named_as_measure(const char *name)
{
    return word_is_among(name, MEASURES) || (direction_from_name(name) != BETTER_UNKNOWN &&
                                             !strstr(name, "memory") && !strstr(name, "timeout"));
}

/* Amounts that were chosen, such as 4KB and 64KB, are round or repeat. Measured ones do neither. */
static bool holds_settings(const SampleColumn *column)
{
    const ColumnFacts *facts = column->facts;
    if (is_named_as_measure(column->name))
        return !facts->has_odd_values && strcmp(column->name, "duration") == 0;
    return word_is_among(column->name, PARAMETERS "dataset input payload ") ||
           !facts->has_odd_values || facts->stays * 2 >= count_numbers(column);
}

static ColumnRole role_of_numbers(const SampleColumn *column)
{
    const char *name = column->name;
    const ColumnFacts *facts = column->facts;
    if (word_is_among(name, LABELS ORIGINS))
        return COLUMN_DIMENSION;
    if (facts->count[SPELT_AMOUNT] > 0 && !*column->unit && !word_is_among(name, VALUES))
        return holds_settings(column) ? COLUMN_DIMENSION : COLUMN_VALUE;
    if (!*name || word_is_among(name, COUNTERS))
        return COLUMN_COUNTER;
    if (word_is_among(name, PARAMETERS) && !facts->has_fractions && !*column->unit)
        return COLUMN_DIMENSION;
    return COLUMN_VALUE;
}

static ColumnRole role_of(const SampleColumn *column)
{
    const char *name = column->name;
    const ColumnFacts *facts = column->facts;
    if (!facts->first || word_is_among(name, CLOCKS REMARKS) ||
        (word_is_among(name, ORIGINS) && !facts->varies))
        return COLUMN_IGNORED;
    if (count_numbers(column) > 0 && count_numbers(column) >= facts->count[SPELT_TEXT])
        return role_of_numbers(column);
    if (word_is_among(name, METRICS))
        return COLUMN_METRIC;
    if (word_is_among(name, UNITS))
        return COLUMN_UNIT;
    /* A measurement that is not a number is refused when it is read, and never becomes a label. */
    if (word_is_among(name, VALUES) || *column->unit)
        return COLUMN_VALUE;
    if (facts->count[SPELT_TEXT] == 0 || spelling_is_date(facts->first))
        return COLUMN_IGNORED;
    bool has_figures = count_numbers(column) > 0 ||
                       (isdigit((unsigned char)*facts->first) && !strchr(facts->first, '-'));
    if (has_figures && is_named_as_measure(name) && !strstr(name, "runtime"))
        return COLUMN_VALUE;
    return COLUMN_DIMENSION;
}

/* With nothing else measured, the last column of numbers is, whatever its name. */
static void ensure_a_value(SampleColumns *columns, const SampleColumn *split)
{
    for (size_t i = columns->count; i-- > 0 && sample_columns_count(columns, COLUMN_VALUE) == 0;) {
        SampleColumn *column = &columns->items[i];
        bool may_be_measured = count_numbers(column) > 0 &&
                               (word_is_among(column->name, PARAMETERS "iterations sample ") ||
                                (column->facts->count[SPELT_AMOUNT] > 0 &&
                                 !word_is_among(column->name, LABELS ORIGINS)));
        if (column != split && (may_be_measured || columns->count == 1))
            column->role = COLUMN_VALUE;
    }
}

/* A long table has one column of values. Its other numbers describe them. */
static void settle_long_form(SampleColumns *columns)
{
    const SampleColumn *value = NULL;
    LIST_EACH (column, columns)
        if (column->role == COLUMN_VALUE && !value && word_is_among(column->name, VALUES))
            value = column;
    if (sample_columns_count(columns, COLUMN_METRIC) == 0 ||
        sample_columns_count(columns, COLUMN_VALUE) == 1)
        return;
    LIST_EACH (column, columns) {
        if (value && column != value && column->role == COLUMN_VALUE)
            column->role = column->facts->has_fractions ? COLUMN_IGNORED : COLUMN_DIMENSION;
        if (!value && column->role == COLUMN_METRIC)
            column->role = COLUMN_DIMENSION;
    }
}

static void note_guess(Reading *reading, const SampleColumn *column)
{
    const ColumnFacts *facts = column->facts;
    if (count_numbers(column) == 0 || word_is_among(column->name, CLOCKS LABELS ORIGINS))
        return;
    if (column->role == COLUMN_DIMENSION && facts->count[SPELT_TEXT] == 0)
        reading_note(reading, "the column %s was taken as a dimension, not as samples",
                     column->name);
    bool counts_rows =
        !facts->has_fractions && (facts->jumps == 0 || word_is_among(column->name, " id seed "));
    if (column->role == COLUMN_IGNORED || (column->role == COLUMN_COUNTER && !counts_rows))
        reading_note(reading,
                     "the column %s was left out; if it holds measurements, give it another title",
                     *column->name ? column->name : "without a title");
}

int sample_columns_find(SampleColumns *columns, Reading *reading, TextTable *table, Error *error)
{
    Arena *arena = reading->arena;
    Map seen = {0};
    for (size_t i = 0; i < table->names.count; i++) {
        const char *name = table->names.items[i];
        if (*name && map_get(&seen, name) != MAP_MISSING)
            return error_set(error, ERROR_INPUT, "two columns are named %s", name);
        map_put(arena, &seen, name, i);
        LIST_PUSH(arena, columns, name_column(arena, table->titles.items[i], name));
    }
    if (arena_check(arena, error) || text_cells_survey(table, error))
        return -1;

    const SampleColumn *split = NULL;
    LIST_EACH (column, columns) {
        column->facts = &table->facts[column - columns->items];
        column->role = role_of(column);
        if (reading->split && column->role != COLUMN_METRIC &&
            strcmp(column_name(reading->split).text, column->name) == 0) {
            column->role = COLUMN_DIMENSION;
            column->name = reading->split;
            split = column;
        }
    }
    ensure_a_value(columns, split);
    settle_long_form(columns);
    LIST_EACH (column, columns) {
        ColumnFacts *facts = column->facts;
        if (column != split)
            note_guess(reading, column);
        column->is_quantity = facts->count[SPELT_TEXT] + facts->count[SPELT_AMOUNT] == 0 &&
                              !word_is_among(column->name, LABELS ORIGINS);
        facts->is_label = column->role != COLUMN_VALUE ||
                          (!facts->varies && !*column->unit && !is_named_as_measure(column->name));
    }
    return 0;
}

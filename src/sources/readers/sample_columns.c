#include "sources/readers/sample_columns.h"

#include "base/text/text.h"
#include "sources/readers/table/dates.h"

#include <math.h>
#include <string.h>

#define COUNTERS                                                                                   \
    " # i id idx index iter iteration iterations no pass rep repeat repetition replicate round "   \
    "row run run_id sample seed seq step trial unnamed:_0 "
#define CLOCKS " date datetime epoch epoch_ms timestamp ts "
#define PARAMETERS                                                                                 \
    " batch batch_size block_size clients concurrency connections cores cpus depth input_size "    \
    "jobs length level n procs queue_depth size threads vcpus workers "
#define LABELS " arm benchmark build case config group label name scenario test variant version "
#define ORIGINS " branch commit host hostname machine revision run_id sha "
#define REMARKS " comment comments description notes remark remarks "
#define METRICS " metric metric_name measure "
#define VALUES " value values result measurement score "
#define UNITS " unit units time_unit "

bool word_is_among(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && !strchr(word, ' ') && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

size_t whole_length(const char *number)
{
    size_t length = strcspn(number, ".,");
    size_t zeros = number[length] ? strspn(number + length + 1, "0") : 0;
    bool is_whole = zeros > 0 && zeros != 3 && !number[length + 1 + zeros];
    return is_whole ? length : strlen(number);
}

size_t sample_columns_count(const SampleColumns *columns, Role role)
{
    size_t count = 0;
    LIST_EACH (column, columns)
        count += column->role == role;
    return count;
}

/* "time_ms" and "bytes_per_sec". */
static const char *unit_in_name(Arena *arena, const char *name)
{
    const char *per = strstr(name, "_per_");
    const char *start = memrchr(name, '_', per ? (size_t)(per - name) : strlen(name));
    start = start ? start + 1 : name;
    const char *top = arena_strndup(arena, start, per ? (size_t)(per - start) : strlen(start));
    if (word_is_among(top, " b d h min day hour "))
        return "";
    const char *unit = per ? arena_printf(arena, "%s/%s", top, per + strlen("_per_")) : top;
    /* "mb_s" is a rate. */
    const char *before = start > name + 1 ? memrchr(name, '_', (size_t)(start - name - 1)) : NULL;
    before = before ? before + 1 : name;
    if (!per && start > name && word_is_among(top, " s sec ")) {
        const char *amount = arena_strndup(arena, before, (size_t)(start - before - 1));
        if (word_is_among(amount, " b kb mb gb kib mib gib bytes ops req items "))
            return arena_printf(arena, "%s/s", amount);
    }
    return unit_is_known(unit) ? unit : "";
}

/* "Time (ms)" and "time [ms]". */
static SampleColumn name_column(Arena *arena, const char *title, const char *name)
{
    const char *open = strpbrk(title, "([");
    size_t length = open ? strcspn(open + 1, ")]") : 0;
    if (open && open > title && open[1 + length] && !open[2 + length]) {
        const char *unit = arena_strndup(arena, open + 1, length);
        const char *bare = arena_strndup(arena, title, (size_t)(open - title));
        if (unit_is_known(unit))
            return (SampleColumn){.name = arena_strdup(arena, table_name(bare).text), .unit = unit};
    }
    return (SampleColumn){.name = arena_strdup(arena, name), .unit = unit_in_name(arena, name)};
}

static int survey(SampleColumns *columns, Arena *arena, const Table *table, Error *error)
{
    Table ahead = table_again(table);
    int result;
    while ((result = table_next_alike(&ahead, error)) > 0) {
        const Cell *cell = ahead.row.cells.items;
        for (SampleColumn *column = columns->items; column < columns->items + columns->count;
             column++, cell++) {
            CellKind kind = cell_kind(cell);
            column->numbers += kind == CELL_NUMBER;
            column->texts += kind == CELL_TEXT;
            column->has_fractions |=
                kind == CELL_NUMBER && strcspn(cell->text, ".,") < whole_length(cell->text);
            if (!column->first && *cell->text)
                column->first = arena_strdup(arena, cell->text);
            column->varies |= column->first && strcmp(column->first, cell->text) != 0;
        }
    }
    table_close(&ahead);
    return result;
}

static Role role_of(const SampleColumn *column)
{
    const char *name = column->name;
    if (!column->first || word_is_among(name, CLOCKS REMARKS))
        return ROLE_IGNORED;
    if (word_is_among(name, ORIGINS) && !column->varies)
        return ROLE_IGNORED;
    if (column->numbers > 0 && column->numbers >= column->texts) {
        if (!*name || word_is_among(name, COUNTERS))
            return ROLE_COUNTER;
        bool is_parameter =
            word_is_among(name, PARAMETERS) && !column->has_fractions && !*column->unit;
        return is_parameter || word_is_among(name, LABELS ORIGINS) ? ROLE_DIMENSION : ROLE_VALUE;
    }
    if (word_is_among(name, METRICS))
        return ROLE_METRIC;
    if (word_is_among(name, UNITS))
        return ROLE_UNIT;
    if (column->texts == 0 || word_is_among(name, VALUES) || *column->unit)
        return column->texts > 0 || *column->unit || word_is_among(name, VALUES) ? ROLE_VALUE
                                                                                 : ROLE_IGNORED;
    if (!isnan(date_parse(column->first, true)) || !isnan(date_parse(column->first, false)))
        return ROLE_IGNORED;
    return ROLE_DIMENSION;
}

/* With nothing else measured, the last column of numbers is, whatever its name. */
static void ensure_a_value(SampleColumns *columns, const SampleColumn *split)
{
    for (size_t i = columns->count; i-- > 0 && sample_columns_count(columns, ROLE_VALUE) == 0;) {
        SampleColumn *column = &columns->items[i];
        bool may_be_measured =
            columns->count == 1 || word_is_among(column->name, PARAMETERS "sample ");
        if (column != split && may_be_measured && (column->numbers > 0 || columns->count == 1))
            column->role = ROLE_VALUE;
    }
}

/* A long table has one column of values. Its other numbers describe them. */
static void settle_long_form(SampleColumns *columns)
{
    const SampleColumn *value = NULL;
    LIST_EACH (column, columns)
        if (column->role == ROLE_VALUE && !value && word_is_among(column->name, VALUES))
            value = column;
    if (sample_columns_count(columns, ROLE_METRIC) == 0 ||
        sample_columns_count(columns, ROLE_VALUE) == 1)
        return;
    LIST_EACH (column, columns) {
        if (value && column != value && column->role == ROLE_VALUE)
            column->role = column->has_fractions ? ROLE_IGNORED : ROLE_DIMENSION;
        if (!value && column->role == ROLE_METRIC)
            column->role = ROLE_DIMENSION;
    }
}

/* Says what was guessed about columns of numbers. */
static void note_guesses(Reading *reading, const SampleColumns *columns, const SampleColumn *split)
{
    LIST_EACH (column, columns) {
        if (column == split || column->numbers == 0 ||
            word_is_among(column->name, CLOCKS LABELS ORIGINS))
            continue;
        if (column->role == ROLE_DIMENSION && column->texts == 0)
            reading_note(reading, "the column %s was taken as a dimension, not as samples",
                         column->name);
        if (column->role == ROLE_IGNORED || (column->role == ROLE_COUNTER && column->has_fractions))
            reading_note(reading, "the column %s was left out",
                         *column->name ? column->name : "without a title");
    }
}

int sample_columns_find(SampleColumns *columns, Reading *reading, const Table *table, Error *error)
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
    if (arena_check(arena, error) || survey(columns, arena, table, error))
        return -1;

    const SampleColumn *split = NULL;
    LIST_EACH (column, columns) {
        column->role = role_of(column);
        if (reading->split && column->role != ROLE_METRIC &&
            strcmp(table_name(reading->split).text, column->name) == 0) {
            column->role = ROLE_DIMENSION;
            column->name = reading->split;
            split = column;
        }
    }
    ensure_a_value(columns, split);
    settle_long_form(columns);
    note_guesses(reading, columns, split);
    LIST_EACH (column, columns)
        column->is_quantity = column->texts == 0 && !word_is_among(column->name, LABELS ORIGINS);
    return 0;
}

#include "sources/readers/sample_runs.h"

#include <math.h>
#include <string.h>

/* Titles that can name a run, the surest first. */
#define COMMITS " commit commit_id commit_hash commit_sha git_sha sha revision rev "
#define RUN_IDS " run_id build_id build_number "
#define DATES " date datetime day epoch epoch_ms timestamp ts "
#define NUMBERS " run night nightly index "
#define RELEASES " build release tag version "

/* No count of seconds since 1970 is as large. */
#define LEAST_MILLISECONDS 1e11

static size_t find_column(const SampleColumns *columns, const char *titles, bool must_vary)
{
    LIST_EACH (column, columns)
        if (word_is_among(column->name, titles) && column->facts->first &&
            (column->facts->varies || !must_vary))
            return (size_t)(column - columns->items);
    return SIZE_MAX;
}

static size_t find_dates(const SampleColumns *columns, bool must_vary)
{
    LIST_EACH (column, columns)
        if (column->role == COLUMN_IGNORED && column->facts->first &&
            spelling_is_date(column->facts->first) && (column->facts->varies || !must_vary))
            return (size_t)(column - columns->items);
    return find_column(columns, DATES, must_vary);
}

SampleRuns sample_runs_find(const Reading *reading, SampleColumns *columns)
{
    SampleRuns runs = {SIZE_MAX, SIZE_MAX, find_dates(columns, false), {0}};
    if (!reading_splits_on(reading, SPLIT_INTO_RUNS))
        return runs;
    runs.commit = find_column(columns, COMMITS, true);
    const size_t choices[] = {find_column(columns, RUN_IDS, true), runs.commit,
                              find_dates(columns, true), find_column(columns, NUMBERS, true),
                              find_column(columns, RELEASES, true)};
    for (size_t i = 0; i < COUNT_OF(choices) && runs.name == SIZE_MAX; i++)
        runs.name = choices[i];
    const size_t taken[] = {runs.name, runs.commit, runs.date};
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        if (taken[i] != SIZE_MAX)
            columns->items[taken[i]].role = COLUMN_IGNORED;
    return runs;
}

static double time_of(const char *date, bool day_first)
{
    double time = spelling_date(date, day_first);
    if (isnan(time) && number_parse(&time, date) && time > LEAST_MILLISECONDS)
        time /= 1000;
    return time;
}

/* A commit that is measured again on another day makes another run. */
static const char *name_of_run(const SampleRuns *runs, Reading *reading, const char *name,
                               const char *date)
{
    size_t known = map_get(&reading->runs_by_name, name);
    if (runs->name != runs->commit || known >= runs->dates.count || !spelling_is_date(date))
        return name;
    int day = (int)strcspn(date, "T:");
    if (date[day] == ':')
        day -= 2;
    if (strncmp(date, runs->dates.items[known], (size_t)day) == 0)
        return name;
    return arena_printf(reading->arena, "%s.%.*s", name, day, date);
}

int sample_runs_take_row(SampleRuns *runs, Reading *reading, const TextTable *table, Error *error)
{
    const char *const *cells = table->row.cells.items;
    const char *date = runs->date == SIZE_MAX ? "" : cells[runs->date];
    if (runs->name != SIZE_MAX) {
        if (!*cells[runs->name])
            return text_table_error(table, error, "the column %s is empty, so the row has no run",
                                    table->titles.items[runs->name]);
        const char *name = name_of_run(runs, reading, cells[runs->name], date);
        if (map_get(&reading->runs_by_name, name) != reading->run)
            reading_begin_run(reading, name);
    }
    if (reading->run < runs->dates.count)
        return 0;
    LIST_PUSH(reading->arena, &runs->dates, arena_strdup(reading->arena, date));
    if (runs->commit != SIZE_MAX && *cells[runs->commit])
        reading_date_run(reading, NULL, cells[runs->commit]);
    return 0;
}

int sample_runs_finish(const SampleRuns *runs, Reading *reading, Error *error)
{
    size_t with_month_first = 0, with_day_first = 0;
    const char *ambiguous = NULL;
    LIST_EACH (date, &runs->dates) {
        double one = time_of(*date, false), other = time_of(*date, true);
        with_month_first += isnan(one) ? 0 : 1;
        with_day_first += isnan(other) ? 0 : 1;
        if (fabs(one - other) > 0)
            ambiguous = *date;
    }
    if (ambiguous && with_month_first == with_day_first) {
        if (runs->name == SIZE_MAX)
            return 0;
        return error_set(error, ERROR_INPUT,
                         "in dates such as %s, the day or the month may come first; write them as "
                         "YYYY-MM-DD",
                         ambiguous);
    }
    for (size_t i = 0; i < runs->dates.count; i++) {
        double time = time_of(runs->dates.items[i], with_day_first > with_month_first);
        series_runs_describe(&reading->runs, reading->arena, i, &(SeriesRun){.time = time});
    }
    return 0;
}

#include "view/tables/layout.h"

#include "base/os/timestamp.h"

#include <math.h>

static const Run *run_at(const Place *at)
{
    return at->row->item;
}

static void fill_time(Cell *cell, const Place *at)
{
    if (!isnan(at->figure))
        cell_number(cell, at->figure, timestamp_short, MEANING_PLAIN);
}

static void fill_job(Cell *cell, const Place *at)
{
    cell_text(cell, run_at(at)->job, MEANING_PLAIN);
}

static void fill_status(Cell *cell, const Place *at)
{
    cell_text(cell, run_state_name(run_at(at)->state), run_state_meaning(run_at(at)->state));
}

static void fill_trials(Cell *cell, const Place *at)
{
    if (run_at(at)->trials > 1)
        cell_tally(cell, run_at(at)->trials, MEANING_PLAIN);
}

static void fill_stages(Cell *cell, const Place *at)
{
    cell_tally(cell, run_at(at)->stages.count, MEANING_QUIET);
}

static void fill_series(Cell *cell, const Place *at)
{
    cell_tally(cell, run_at(at)->series, MEANING_QUIET);
}

static void fill_about(Cell *cell, const Place *at)
{
    cell_text(cell, run_at(at)->about, MEANING_QUIET);
}

static const Field fields[] = {
    {"name", "run", COLUMN_TEXT, 0, fill_name, 0},
    {"time", "time (UTC)", COLUMN_WORD, 2, fill_time, offsetof(Run, time)},
    {"job", "job", COLUMN_TEXT, 3, fill_job, 0},
    {"status", "status", COLUMN_WORD, 0, fill_status, 0},
    {"cpu", "cpu", COLUMN_NUMBER, 1, fill_known_seconds, offsetof(Run, cpu)},
    {"mem_peak", "mem_peak", COLUMN_NUMBER, 6, fill_known_bytes, offsetof(Run, mem_peak)},
    {"trials", "trials", COLUMN_NUMBER, 4, fill_trials, 0},
    {"stages", "stages", COLUMN_NUMBER, 10, fill_stages, 0},
    {"series", "series", COLUMN_NUMBER, 7, fill_series, 0},
    {"about", "about", COLUMN_TEXT, 5, fill_about, 0},
};

static const Layout layout = {.noun = "runs", .fields = fields, .field_count = COUNT_OF(fields)};

int table_of_runs(const Table **out, const RunList *runs, const Arrangement *arrangement,
                  Error *error)
{
    Table *table = table_new(&layout, runs);
    if (!table)
        return error_no_memory(error);
    table->when_empty = "This source has no runs.";
    LIST_EACH (run, &runs->runs) {
        bool is_problem = run->state == RUN_FAILED || run->state == RUN_STOPPED;
        LIST_PUSH(&table->shared.arena, &table->rows,
                  (Row){run->arm, run, ROW_RUN, is_problem, run->name});
    }
    return table_finish(out, table, table_arrange(table, arrangement, error), error);
}

#include "view/rows/run.h"

#include "base/os/timestamp.h"
#include "view/panes/small_table.h"

#include <math.h>

static const Run *run_at(const Place *at)
{
    return at->row->item;
}

static bool has_job(const void *item)
{
    return *((const Run *)item)->job;
}

static Value get_time(const Place *at)
{
    return value_time(at->arena, run_at(at)->time);
}

static Value get_status(const Place *at)
{
    return value_text(run_state_name(run_at(at)->state));
}

static Value get_stages(const Place *at)
{
    Values stages = {0};
    LIST_EACH (stage, &run_at(at)->stages) {
        Values members = {0};
        values_add(at->arena, &members, "stage", value_text(stage->name));
        values_add(at->arena, &members, "status", value_text(run_state_name(stage->state)));
        values_add(at->arena, &members, "cpu", value_number(stage->cpu));
        values_add(at->arena, &members, "mem_peak", value_number(stage->mem_peak));
        LIST_PUSH(at->arena, &stages, value_object(members));
    }
    return value_list(stages);
}

static void show_time(Cell *cell, const Place *at)
{
    if (!isnan(run_at(at)->time))
        cell_number(cell, run_at(at)->time, timestamp_short, MEANING_PLAIN);
}

static void show_status(Cell *cell, const Place *at)
{
    cell_text(cell, run_state_name(run_at(at)->state), run_state_meaning(run_at(at)->state));
}

static void show_trials(Cell *cell, const Place *at)
{
    if (run_at(at)->trials > 1)
        cell_tally(cell, run_at(at)->trials, MEANING_PLAIN);
}

static void show_stages(Cell *cell, const Place *at)
{
    cell_tally(cell, run_at(at)->stages.count, MEANING_QUIET);
}

#define OF(member) MEMBER(Run, member)

static const Field fields[] = {
    {"name", OF(name), COLUMN(10, "run", 0)},
    {"arm", OF(arm)},
    {"time", .get = get_time, AS_WORD, COLUMN(20, "time (UTC)", 2), .show = show_time},
    {"job", OF(job), .is_known = has_job, COLUMN(30, "job", 3)},
    {"status", .get = get_status, AS_WORD, COLUMN(40, "status", 0), .show = show_status},
    {"cpu", OF(cpu), AS_SECONDS, COLUMN(50, "cpu", 1)},
    {"mem_peak", OF(mem_peak), AS_BYTES, COLUMN(60, "mem_peak", 6)},
    {"trials", OF(trials), AS_COUNT, COLUMN(70, "trials", 4), .show = show_trials},
    {"series", OF(series), AS_COUNT, COLUMN(90, "series", 7), QUIETLY, .show = show_tally},
    {"about", OF(about), COLUMN(100, "about", 5), QUIETLY},
    {"stages", .get = get_stages, .outlet = OUTLET_JSON, AS_COUNT, COLUMN(80, "stages", 10),
     .show = show_stages},
};

static void describe_run(Pane *pane, const Listing *listing, const Row *row)
{
    (void)listing;
    const Run *run = row->item;
    Arena *arena = &pane->shared.arena;
    Strings facts = {0};
    strings_add(arena, &facts, "%s", run_state_name(run->state));
    if (!isnan(run->time))
        strings_add(arena, &facts, "started %s UTC", timestamp_short(run->time).text);
    if (*run->job)
        strings_add(arena, &facts, "job %s", run->job);
    if (run->trials > 1)
        strings_add(arena, &facts, "%zu trials", run->trials);
    if (run->series)
        strings_add(arena, &facts, "%zu series", run->series);
    if (*run->about)
        pane_add_text(pane, NULL, MEANING_PLAIN, "%s", run->about);
    pane_add_text(pane, NULL, run_state_meaning(run->state), "%s",
                  strings_join(arena, &facts, " · "));
    if (run->stages.count) {
        Table *table = pane_add_table(pane, NULL, "stage|status|>cpu|>mem_peak");
        LIST_EACH (stage, &run->stages) {
            table_add_text(table, stage->name, MEANING_PLAIN);
            table_add_text(table, run_state_name(stage->state), run_state_meaning(stage->state));
            table_add_number(table, stage->cpu, number_seconds);
            table_add_number(table, stage->mem_peak, number_bytes);
        }
    }
}

static const RowOps run_ops = {
    .name = "run",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .describe = describe_run,
};

static size_t count_runs(const Listing *listing)
{
    return ((const RunList *)listing->owner)->runs.count;
}

static void add_run(Table *table, const Run *run)
{
    Row row = {.id = run->arm, .item = run, .ops = &run_ops, .name = run->name};
    row.is_problem = run_state_is_failure(run->state);
    LIST_PUSH(&table->shared.arena, &table->rows, row);
}

static void add_runs(Table *table)
{
    LIST_EACH (run, &((const RunList *)table->listing.owner)->runs)
        add_run(table, run);
}

static const View run_view = {
    .name = "runs",
    .title = "Runs",
    .ops = &run_ops,
    .when_empty = "This source has no runs.",
    .count = count_runs,
    .add_rows = add_runs,
};

Inventory inventory_of_runs(const RunList *runs)
{
    return (Inventory){
        {.view = &run_view, .owner = runs}, runs->has_older, runs->notes, runs->inputs};
}

static size_t count_executions(const Listing *listing)
{
    return ((const Job *)listing->parent)->runs.count;
}

static void add_executions(Table *table)
{
    LIST_EACH (run, &((const Job *)table->listing.parent)->runs)
        add_run(table, run);
}

/* All have one job, and each id says its time. */
static void leave_room_for_ids(Table *table)
{
    LIST_EACH (field, &table->fields)
        if (field->is_known == has_job || field->get == get_time)
            field->title = NULL;
}

static const View job_run_view = {
    .name = "runs",
    .title = "Executions",
    .ops = &run_ops,
    .count = count_executions,
    .add_rows = add_executions,
    .add_fields = leave_room_for_ids,
};

Inventory inventory_of_executions(const JobList *jobs, const Job *job)
{
    return (Inventory){.listing = {.view = &job_run_view, .owner = jobs, .parent = job},
                       .inputs = jobs->inputs};
}

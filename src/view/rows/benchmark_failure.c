#include "view/rows/benchmark_failure.h"

#include "view/panes/series.h"

static Side side_of(const Row *row)
{
    return ((const SeriesFailure *)row->item)->in_treatment ? SIDE_TREATMENT : SIDE_BASELINE;
}

static Value get_arm(const Place *at)
{
    return value_text(side_name(side_of(at->row)));
}

static Value get_cause(const Place *at)
{
    const SeriesFailure *failure = at->row->item;
    return value_text(failure->verdict == VERDICT_STOPPED ? "output-cut" : "benchmark-error");
}

static Value get_log(const Place *at)
{
    LogLines lines = harness_log(at->arena, at->row->item);
    return value_log(at->arena, &lines);
}

static Value get_empty_text(const Place *at)
{
    (void)at;
    return value_text("");
}

static Value get_empty_list(const Place *at)
{
    (void)at;
    return value_list((Values){0});
}

static Value get_false(const Place *at)
{
    (void)at;
    return value_flag(false);
}

static void show_arm(Cell *cell, const Place *at)
{
    cell_text(cell, side_name(side_of(at->row)), side_meaning(side_of(at->row)));
}

#define OF(member) MEMBER(SeriesFailure, member)

/* It has every member that a stage's failure has in the JSON, so that one program reads both. */
static const Field fields[] = {
    {"arm", .get = get_arm, .show = show_arm},
    {"execution_id", .get = get_empty_text},
    {"pipeline", .get = get_empty_text},
    {"stage", OF(name)},
    {"verdict", VERDICT_OF(SeriesFailure), .show = show_verdict},
    {"abandoned", .get = get_false},
    {"cause", .get = get_cause},
    {"summary", OF(summary)},
    {"evidence", .get = get_empty_list},
    {"error_line", OF(summary), .outlet = OUTLET_CSV},
    {"shards", .get = get_empty_list, .outlet = OUTLET_JSON},
    {"log", .get = get_log, .outlet = OUTLET_JSON},
    {"id", ROW_ID},
    {"harness_text", OF(text)},
};

static const char *title(Arena *arena, const Row *row)
{
    const SeriesFailure *failure = row->item;
    return arena_printf(arena, "%s %s in the %s", failure->name, verdict_name(failure->verdict),
                        side_name(side_of(row)));
}

static const RowOps ops = {
    .name = "failure",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .title = title,
    .describe = describe_benchmark_failure,
};

/* A run that is alone has no arm to name. */
static const RowOps lone_ops = {
    .name = "failure",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .describe = describe_benchmark_failure,
};

Row benchmark_failure_row(const SeriesFailure *failure, bool is_alone)
{
    return (Row){.id = failure->id,
                 .item = failure,
                 .ops = is_alone ? &lone_ops : &ops,
                 .name = failure->name,
                 .is_problem = true};
}

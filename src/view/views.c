#include "view/tables/layout.h"

#include "base/text/text.h"

static const char *const view_names[] = {"stages", "series", "metrics", "failures", "all"};

static const struct {
    const Layout *layout;
    int (*fill)(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                Error *error);
} views[] = {
    [VIEW_STAGES] = {&stage_layout, stage_table_fill},
    [VIEW_SERIES] = {&series_layout, series_table_fill},
    [VIEW_METRICS] = {&metric_layout, metric_table_fill},
    [VIEW_FAILURES] = {&failure_layout, failure_table_fill},
};

const char *view_name(ViewKind view)
{
    return view_names[view];
}

bool view_parse(ViewKind *view, const char *text)
{
    int index = text_index(text, view_names, COUNT_OF(view_names));
    if (index >= 0)
        *view = (ViewKind)index;
    return index >= 0;
}

bool view_sorts_by(ViewKind view, const char *sort)
{
    return view < VIEW_ALL && layout_sort_field(views[view].layout, sort);
}

int table_of_view(const Table **out, const Comparison *comparison, size_t treatment, ViewKind view,
                  const Arrangement *arrangement, Error *error)
{
    const Contrast *contrast = &comparison->contrasts.items[treatment];
    if (view == VIEW_ALL)
        view = contrast->has_stages ? VIEW_STAGES : VIEW_SERIES;
    Table *table = table_new(views[view].layout, comparison);
    if (!table)
        return error_no_memory(error);
    table->cells->settings = &comparison->settings;
    return table_finish(out, table, views[view].fill(table, contrast, arrangement, error), error);
}

const char *row_title(Arena *arena, const Row *row)
{
    if (row->kind == ROW_SERIES) {
        const SeriesResult *series = row->item;
        return arena_printf(arena, "%s%s%s", series->metric, *series->scenario ? " " : "",
                            series->scenario);
    }
    if (row->kind == ROW_METRIC)
        return ((const MetricSummary *)row->item)->metric;
    if (row->kind == ROW_FAILURE) {
        const Failure *failure = row->item;
        return arena_printf(arena, "%s %s in the %s", failure->stage,
                            verdict_name(failure->verdict), side_name(failure->side));
    }
    if (row->kind == ROW_SHARD)
        return arena_printf(arena, "shard %d", ((const Shard *)row->item)->index);
    return row->name;
}

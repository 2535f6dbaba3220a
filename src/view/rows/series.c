#include "view/tables/layout.h"

#include "base/memory/map.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define FIGURE(member) offsetof(SeriesResult, member)

static const SeriesResult *series_at(const Place *at)
{
    return at->row->item;
}

static void fill_scenario(Cell *cell, const Place *at)
{
    if (!at->table->is_grouped)
        cell_text(cell, series_at(at)->scenario, MEANING_PLAIN);
}

static void fill_value(Cell *cell, const Place *at)
{
    if (isnan(at->figure))
        return;
    cell->value = at->figure;
    cell->storage = unit_format(at->figure, series_at(at)->unit);
    cell->text = cell->storage.text;
}

static void fill_delta(Cell *cell, const Place *at)
{
    fill_value(cell, at);
    if (!isnan(at->figure))
        cell->storage = format_signed(cell->storage, at->figure);
}

static void fill_change(Cell *cell, const Place *at)
{
    cell_number(cell, at->figure, number_change, verdict_meaning(series_at(at)->verdict));
}

static void fill_bar(Cell *cell, const Place *at)
{
    cell_bar(cell, at, at->figure, verdict_meaning(series_at(at)->verdict));
}

static void fill_interval(Cell *cell, const Place *at)
{
    cell_interval(cell, series_at(at)->change_low, series_at(at)->change_high);
}

static void fill_p_value(Cell *cell, const Place *at)
{
    double level = threshold_for(&at->table->settings->significance, series_at(at)->metric);
    cell_number(cell, at->figure, number_p_value,
                at->figure < level ? MEANING_PLAIN : MEANING_QUIET);
}

/* Only a test that is not the permutation test needs a label. */
static void fill_test(Cell *cell, const Place *at)
{
    const char *test = series_at(at)->test;
    if (test && strcmp(test, "welch") == 0)
        cell_text(cell, "Welch", MEANING_WARNING);
}

static void fill_verdict(Cell *cell, const Place *at)
{
    cell_verdict(cell, series_at(at)->verdict);
}

static void fill_better(Cell *cell, const Place *at)
{
    cell_text(cell, direction_name(series_at(at)->better), MEANING_QUIET);
}

static void fill_baseline_count(Cell *cell, const Place *at)
{
    cell_tally(cell, series_at(at)->baseline.summary.count, MEANING_QUIET);
}

static void fill_treatment_count(Cell *cell, const Place *at)
{
    cell_tally(cell, series_at(at)->treatment.summary.count, MEANING_QUIET);
}

static const Field fields[] = {
    {"metric", "metric", COLUMN_TEXT, 0, fill_name, 0},
    {"scenario", "scenario", COLUMN_TEXT, 1, fill_scenario, 0},
    {"mean_baseline", "mean A", COLUMN_NUMBER, 4, fill_value, FIGURE(baseline.summary.mean)},
    {"mean_treatment", "mean B", COLUMN_NUMBER, 4, fill_value, FIGURE(treatment.summary.mean)},
    {"delta", "delta", COLUMN_NUMBER, 14, fill_delta, FIGURE(delta)},
    {"change", "change", COLUMN_NUMBER, 0, fill_change, FIGURE(change)},
    {"bar", "", COLUMN_BAR, 3, fill_bar, FIGURE(change)},
    {"change_low", "95% interval", COLUMN_NUMBER, 6, fill_interval, 0},
    {"p_value", "p-value", COLUMN_NUMBER, 2, fill_p_value, FIGURE(p_value)},
    {"test", "test", COLUMN_WORD, 2, fill_test, 0},
    {"q_value", "q-value", COLUMN_NUMBER, 7, fill_known_p_value, FIGURE(q_value)},
    {"verdict", "verdict", COLUMN_WORD, 0, fill_verdict, 0},
    {"n_baseline", "n A", COLUMN_NUMBER, 8, fill_baseline_count, 0},
    {"n_treatment", "n B", COLUMN_NUMBER, 8, fill_treatment_count, 0},
    {"better", "better", COLUMN_WORD, 10, fill_better, 0},
    {"median_baseline", "median A", COLUMN_NUMBER, 11, fill_value, FIGURE(baseline.summary.median)},
    {"median_treatment", "median B", COLUMN_NUMBER, 11, fill_value,
     FIGURE(treatment.summary.median)},
    {"p90_baseline", "p90 A", COLUMN_NUMBER, 12, fill_value, FIGURE(baseline.summary.p90)},
    {"p90_treatment", "p90 B", COLUMN_NUMBER, 12, fill_value, FIGURE(treatment.summary.p90)},
};

static const char *series_property(const Row *row, const char *key)
{
    const SeriesResult *series = row->item;
    if (strcmp(key, "verdict") == 0)
        return verdict_name(series->verdict);
    if (strcmp(key, "metric") == 0)
        return series->metric;
    LIST_EACH (dimension, &series->dimensions)
        if (strcasecmp(dimension->key, key) == 0)
            return dimension->value;
    return strcmp(key, "unit") == 0 ? series->unit : NULL;
}

static const char *series_unit(const Row *row)
{
    return ((const SeriesResult *)row->item)->unit;
}

const Layout series_layout = {
    .noun = "series",
    .fields = fields,
    .field_count = COUNT_OF(fields),
    .headings = &metric_layout,
    .property = series_property,
    .unit = series_unit,
};

typedef struct Group {
    const MetricSummary *summary;
    LIST(Row) rows;
} Group;

static Row heading_row(Arena *arena, const Group *group, bool is_open)
{
    const MetricSummary *summary = group->summary;
    const char *count =
        group->rows.count == summary->scenarios
            ? arena_printf(arena, "%zu", group->rows.count)
            : arena_printf(arena, "%zu of %zu", group->rows.count, summary->scenarios);
    return (Row){summary->id, summary, ROW_METRIC, !is_open && verdict_is_problem(summary->verdict),
                 arena_printf(arena, "%s (%s)", summary->metric, count)};
}

/* Metrics come in the order of their first series, unless their own figures can be sorted. */
static void group_by_metric(Table *table, Arena *scratch, const SeriesAnalysis *analysis,
                            const Strings *unfolded)
{
    Arena *arena = &table->shared.arena;
    Group *groups = ARENA_NEW(scratch, Group, analysis->metrics.count + 1);
    Map by_metric = {0};
    Map open = {0};
    LIST(Row) headings = {0};
    if (!groups)
        return;
    for (size_t i = 0; i < analysis->metrics.count; i++) {
        groups[i].summary = &analysis->metrics.items[i];
        map_put(scratch, &by_metric, groups[i].summary->metric, i);
    }
    LIST_EACH (id, unfolded)
        map_put(scratch, &open, *id, 0);
    LIST_EACH (row, &table->rows) {
        size_t index = map_get(&by_metric, ((const SeriesResult *)row->item)->metric);
        if (index == MAP_MISSING)
            continue;
        const MetricSummary *summary = groups[index].summary;
        if (!groups[index].rows.count)
            LIST_PUSH(scratch, &headings,
                      (Row){summary->id, summary, ROW_METRIC, false, summary->metric});
        LIST_PUSH(scratch, &groups[index].rows, *row);
    }
    table_sort_rows(table, headings.items, headings.count);

    table->cells->is_grouped = true;
    table->rows.count = 0;
    LIST_EACH (heading, &headings) {
        const Group *group =
            &groups[(const MetricSummary *)heading->item - analysis->metrics.items];
        bool is_open = map_get(&open, heading->id) != MAP_MISSING;
        LIST_PUSH(arena, &table->rows, heading_row(arena, group, is_open));
        for (size_t i = 0; is_open && i < group->rows.count; i++) {
            Row row = group->rows.items[i];
            const char *scenario = ((const SeriesResult *)row.item)->scenario;
            row.name = arena_printf(arena, "  %s", *scenario ? scenario : row.name);
            LIST_PUSH(arena, &table->rows, row);
        }
    }
}

int series_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                      Error *error)
{
    Arena *arena = &table->shared.arena;
    table->when_empty = "These arms have no series in common.";
    LIST_EACH (series, &contrast->series.rows) {
        LIST_PUSH(arena, &table->rows,
                  (Row){series->id, series, ROW_SERIES, verdict_is_problem(series->verdict),
                        series->metric});
        if (series->verdict != VERDICT_IGNORED)
            table_fit_bar(table, series->change);
    }
    if (table_arrange(table, arrangement, error) < 0)
        return -1;
    if (!arrangement || !arrangement->grouped)
        return 0;
    Arena scratch = {0};
    group_by_metric(table, &scratch, &contrast->series, &arrangement->unfolded);
    int status = arena_check(&scratch, error);
    arena_free(&scratch);
    return status;
}

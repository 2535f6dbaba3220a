#include "view/tables/layout.h"

#define FIGURE(member) offsetof(MetricSummary, member)

static const MetricSummary *metric_at(const Place *at)
{
    return at->row->item;
}

static void fill_metric(Cell *cell, const Place *at)
{
    cell_text(cell, at->row->name, at->table->is_grouped ? MEANING_HEADING : MEANING_PLAIN);
}

static void fill_scenarios(Cell *cell, const Place *at)
{
    cell_number(cell, (double)metric_at(at)->scenarios, number_count, MEANING_PLAIN);
}

static void fill_significant(Cell *cell, const Place *at)
{
    cell_number(cell, (double)metric_at(at)->significant, number_count, MEANING_PLAIN);
}

static void fill_flagged(Cell *cell, const Place *at)
{
    cell_number(cell, (double)metric_at(at)->flagged, number_count, MEANING_PLAIN);
}

/* The verdict is one row's, and may point the other way than the mean. */
static Meaning change_meaning(const MetricSummary *metric)
{
    return metric->flagged == metric->scenarios ? verdict_meaning(metric->verdict)
           : metric->flagged                    ? MEANING_PLAIN
                                                : MEANING_QUIET;
}

static void fill_change(Cell *cell, const Place *at)
{
    cell_number(cell, at->figure, number_change, change_meaning(metric_at(at)));
}

static void fill_bar(Cell *cell, const Place *at)
{
    cell_bar(cell, at, at->figure, change_meaning(metric_at(at)));
}

static void fill_verdict(Cell *cell, const Place *at)
{
    cell_verdict(cell, metric_at(at)->verdict);
}

static const Field fields[] = {
    {"metric", "metric", COLUMN_TEXT, 0, fill_metric, 0},
    {"scenarios", "scenarios", COLUMN_NUMBER, 1, fill_scenarios, 0},
    {"significant", "significant", COLUMN_NUMBER, 4, fill_significant, 0},
    {"flagged", "flagged", COLUMN_NUMBER, 2, fill_flagged, 0},
    {"change", "mean change", COLUMN_NUMBER, 0, fill_change, FIGURE(mean_change)},
    {"bar", "", COLUMN_BAR, 3, fill_bar, FIGURE(mean_change)},
    {"significant_mean_change", "of significant", COLUMN_NUMBER, 5, fill_known_change,
     FIGURE(significant_mean_change)},
    {"geomean_change", "geomean", COLUMN_NUMBER, 6, fill_known_change, FIGURE(geomean_change)},
    {"verdict", "verdict", COLUMN_WORD, 0, fill_verdict, 0},
};

const Layout metric_layout = {.noun = "metrics", .fields = fields, .field_count = COUNT_OF(fields)};

int metric_table_fill(Table *table, const Contrast *contrast, const Arrangement *arrangement,
                      Error *error)
{
    table->when_empty = "These arms have no series in common.";
    LIST_EACH (metric, &contrast->series.metrics) {
        LIST_PUSH(&table->shared.arena, &table->rows,
                  (Row){metric->id, metric, ROW_METRIC, verdict_is_problem(metric->verdict),
                        metric->metric});
        table_fit_bar(table, metric->mean_change);
    }
    return table_arrange(table, arrangement, error);
}

#include "analysis/series/check.h"

#include "analysis/series/metric.h"
#include "base/text/text.h"

#include <string.h>

static const char *const NAME_KEYS[] = {"benchmark", "performance_test"};

static int check_metric(const Strings *metrics, const char *flag, const char *metric, Error *error)
{
    if (strings_contain(metrics, metric))
        return 0;
    const char *nearest = text_nearest(metric, metrics);
    if (nearest)
        return error_set(error, ERROR_USAGE, "--%s: unknown metric '%s'; did you mean '%s'?", flag,
                         metric, nearest);
    return error_set(error, ERROR_USAGE, "--%s: unknown metric '%s'", flag, metric);
}

static int check_overrides(const Strings *metrics, const char *flag, const Threshold *threshold,
                           Error *error)
{
    LIST_EACH (override, &threshold->overrides) {
        if (check_metric(metrics, flag, override->metric, error))
            return -1;
    }
    return 0;
}

int series_check_metrics(const SeriesAnalysis *analysis, Arena *arena, const Settings *settings,
                         Error *error)
{
    Strings metrics = {0};
    for (size_t i = 0; i < analysis->rows.count; i += series_rows_of_metric(analysis, i))
        LIST_PUSH(arena, &metrics, analysis->rows.items[i].metric);
    if (arena_check(arena, error) ||
        check_overrides(&metrics, "significance", &settings->significance, error) ||
        check_overrides(&metrics, "absolute-strength", &settings->absolute_strength, error) ||
        check_overrides(&metrics, "noise-threshold", &settings->noise, error))
        return -1;
    LIST_EACH (direction, &settings->directions) {
        if (check_metric(&metrics, "better", direction->metric, error))
            return -1;
    }
    return 0;
}

/* The one value that an arm's rows have for the key; NULL when they have none. */
static const char *only_value(const SeriesAnalysis *analysis, bool in_baseline, const char *key,
                              bool *has_several)
{
    const char *only = NULL;
    LIST_EACH (row, &analysis->rows) {
        const char *value = dimension_value(&row->dimensions, key);
        if (!value || row->baseline.is_present != in_baseline)
            continue;
        *has_several |= only && strcmp(only, value) != 0;
        only = value;
    }
    return only;
}

/*
 * Suggests dropping each dimension of the first row that only tells the arms apart. Dropping one
 * that varies within an arm, or a benchmark's name, would compare different things.
 */
static const char *suggest_drops(const SeriesAnalysis *analysis, Arena *arena)
{
    const SeriesResult *first = analysis->rows.items;
    if (!first || analysis->rows.count == 0)
        return "";
    Strings flags = {0};
    bool is_shared_metric = false;
    for (size_t i = series_rows_of_metric(analysis, 0); i-- > 0;)
        is_shared_metric |= first[i].baseline.is_present != first->baseline.is_present;
    LIST_EACH (dimension, &first->dimensions) {
        bool has_several = false;
        const char *a = only_value(analysis, true, dimension->key, &has_several);
        const char *b = only_value(analysis, false, dimension->key, &has_several);
        bool is_name = text_index(dimension->key, NAME_KEYS, COUNT_OF(NAME_KEYS)) >= 0;
        if (is_shared_metric && !has_several && !is_name && (!a || !b || strcmp(a, b) != 0))
            strings_add(arena, &flags, "--drop-dimension %s", dimension->key);
    }
    return flags.count > 0 ? arena_printf(arena, "; try %s", strings_join(arena, &flags, " ")) : "";
}

int series_check_overlap(const SeriesAnalysis *analysis, Arena *arena, const Arm *baseline,
                         const Arm *treatment, Error *error)
{
    if (baseline->trials.count > 0 && treatment->trials.count > 0)
        return 0;
    LIST_EACH (row, &analysis->rows) {
        if (series_is_matched(row) || series_has_failed(row))
            return 0;
    }
    return error_set(error, ERROR_INPUT, "%s and %s have no series in common%s", baseline->name,
                     treatment->name, suggest_drops(analysis, arena));
}

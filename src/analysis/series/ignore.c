#include "analysis/series/ignore.h"

#include <string.h>

/* Too noisy to judge, in Firecracker's experience. */
static const struct {
    const char *metric;
    Dimension where;
} default_ignores[] = {
    {"clat_read", {"fio_engine", "libaio"}},
    {"clat_write", {"fio_engine", "libaio"}},
    {"resume_time", {"performance_test", "test_boottime"}},
    {"hotplug_api_time", {"performance_test", "test_memory_hotplug_latency"}},
    {"hotplug_fc_time", {"performance_test", "test_memory_hotplug_latency"}},
    {"hotunplug_api_time", {"performance_test", "test_memory_hotplug_latency"}},
    {"hotunplug_fc_time", {"performance_test", "test_memory_hotplug_latency"}},
    {"hotplug_2nd_api_time", {"performance_test", "test_memory_hotplug_latency"}},
    {"hotplug_2nd_fc_time", {"performance_test", "test_memory_hotplug_latency"}},
};

static bool has_term(const SeriesResult *row, const Dimension *term)
{
    const char *value = row->metric;
    if (strcmp(term->key, "metric") != 0)
        value = dimension_value(&row->dimensions, term->key);
    return value && strcmp(value, term->value) == 0;
}

static bool matches(const SeriesResult *row, const IgnoreRule *rule)
{
    LIST_EACH (term, &rule->terms) {
        if (!has_term(row, term))
            return false;
    }
    return true;
}

static bool is_ignored_by_default(const SeriesResult *row)
{
    for (size_t i = 0; i < COUNT_OF(default_ignores); i++) {
        if (strcmp(row->metric, default_ignores[i].metric) == 0 &&
            has_term(row, &default_ignores[i].where))
            return true;
    }
    return strstr(row->metric, "cpu_utilization") != NULL;
}

void series_mark_ignored(SeriesAnalysis *analysis, Arena *arena, const Settings *settings)
{
    LIST_EACH (row, &analysis->rows) {
        if (settings->default_ignores && is_ignored_by_default(row))
            row->ignored_because = "On the default ignore list; --no-default-ignores judges it.";
    }
    LIST_EACH (rule, &settings->ignores) {
        const char *because = NULL;
        LIST_EACH (row, &analysis->rows) {
            if (!matches(row, rule))
                continue;
            if (!because)
                because = arena_printf(arena, "Ignored by --ignore %s.", rule->text);
            row->ignored_because = because;
        }
        if (!because)
            strings_add(arena, &analysis->notes, "--ignore %s: no series matches it", rule->text);
    }
}

#include "runner/timing/ledger.h"

#include "base/json/writer.h"
#include "base/os/file.h"

#include <math.h>

#define FORMAT_VERSION 1

static const struct {
    const char *metric;
    const char *unit;
} COSTS[COST_COUNT] = {
    [COST_WALL] = {"wall_time", "Seconds"},   [COST_CPU] = {"cpu_time", "Seconds"},
    [COST_MEMORY] = {"peak_memory", "Bytes"}, [COST_INSTRUCTIONS] = {"instructions", "Count"},
    [COST_CYCLES] = {"cycles", "Count"},
};

static const Dimension OF_COMMAND = {"performance_test", "command"};

/* The series that is like this one, new if need be; NULL when memory runs out. */
static Series *find(Ledger *ledger, const Series *like)
{
    Arena *arena = ledger->arena;
    size_t index = map_get(&ledger->by_identity, like->identity);
    if (index != MAP_MISSING && ledger->series.items)
        return &ledger->series.items[index];
    Series series = {
        .metric = arena_strdup(arena, like->metric),
        .identity = arena_strdup(arena, like->identity),
        .unit = arena_strdup(arena, like->unit),
        .better = like->better,
        .is_context = like->is_context,
        .is_exact = like->is_exact,
        .origin = {arena_strdup(arena, like->origin.key), arena_strdup(arena, like->origin.value)}};
    LIST_EACH (dimension, &like->dimensions)
        LIST_PUSH(arena, &series.dimensions,
                  (Dimension){arena_strdup(arena, dimension->key),
                              arena_strdup(arena, dimension->value)});
    if (!LIST_RESERVE(arena, &ledger->series, 1) || !ledger->series.items)
        return NULL;
    ledger->series.items[ledger->series.count++] = series;
    map_put(arena, &ledger->by_identity, series.identity, ledger->series.count - 1);
    return LIST_LAST(&ledger->series);
}

static void pad_to(Ledger *ledger, Series *series, size_t rounds)
{
    for (size_t i = series->values.count; !series->failure && i < rounds; i++)
        LIST_PUSH(ledger->arena, &series->values, NAN);
}

static void add_value(Ledger *ledger, const Series *like, double value)
{
    Series *series = find(ledger, like);
    if (!series)
        return;
    pad_to(ledger, series, ledger->rounds);
    LIST_PUSH(ledger->arena, &series->values, value);
}

static void end_round(Ledger *ledger)
{
    ledger->rounds++;
    LIST_EACH (series, &ledger->series)
        pad_to(ledger, series, ledger->rounds);
}

static Series of_command(const char *metric, const char *unit)
{
    return (Series){.metric = metric,
                    .identity = metric,
                    .unit = unit,
                    .dimensions = {.items = (Dimension *)&OF_COMMAND, .count = 1}};
}

void ledger_add_lap(Ledger *ledger, const Lap *lap, bool wall_decides)
{
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        Series like = of_command(COSTS[cost].metric, COSTS[cost].unit);
        like.better = BETTER_LOWER;
        like.is_context = cost >= COST_INSTRUCTIONS || (cost == COST_WALL && !wall_decides);
        if (!isnan(lap->costs[cost]))
            add_value(ledger, &like, lap->costs[cost]);
    }
    end_round(ledger);
}

static void add_failure(Ledger *ledger, const Series *like, Ending ending, const char *text)
{
    Series *series = find(ledger, like);
    if (series)
        series_end(series, ledger->arena, ending, text);
    ledger->has_failed |= ending != ENDING_STEADY;
}

static double mean_of(const Series *series)
{
    if (series->values.count == 0)
        return series->moments.mean;
    double mean = 0;
    LIST_EACH (value, &series->values)
        mean += *value / (double)series->values.count;
    return mean;
}

void ledger_add_results(Ledger *ledger, const SeriesSet *results)
{
    LIST_EACH (series, &results->series) {
        if (series->failure) {
            add_failure(ledger, series, series->ending, series->failure);
            continue;
        }
        const Series *kept = find(ledger, series);
        if (kept)
            add_value(ledger, series, mean_of(series) * unit_factor(series->unit, kept->unit));
    }
    end_round(ledger);
}

void ledger_end(Ledger *ledger, Ending ending, const char *text)
{
    Series like = of_command(FAILURE_METRIC, "");
    /* With no dimensions, the failure stands for every benchmark that the harness did not give. */
    if (ledger->is_of_harness)
        like.dimensions.count = 0;
    add_failure(ledger, &like, ending, text);
}

Doubles ledger_values(const Ledger *ledger, Cost cost)
{
    size_t index = map_get(&ledger->by_identity, COSTS[cost].metric);
    return index == MAP_MISSING ? (Doubles){0} : ledger->series.items[index].values;
}

static size_t count_gaps(const Series *series)
{
    size_t gaps = 0;
    LIST_EACH (value, &series->values)
        gaps += isnan(*value) ? 1 : 0;
    return gaps;
}

const char *ledger_find_gap(const Ledger *ledger, const Ledger *baseline)
{
    LIST_EACH (series, &ledger->series) {
        size_t index = map_get(&baseline->by_identity, series->identity);
        size_t gaps = count_gaps(series);
        if (gaps == 0 || ledger->has_failed || index == MAP_MISSING ||
            count_gaps(&baseline->series.items[index]) > 0)
            continue;
        Strings words = {0};
        LIST_PUSH(ledger->arena, &words, series->metric);
        LIST_EACH (dimension, &series->dimensions)
            strings_add(ledger->arena, &words, "%s=%s", dimension->key, dimension->value);
        return arena_printf(ledger->arena, "%zu of the treatment's %zu launches gave no %s", gaps,
                            ledger->rounds, strings_join(ledger->arena, &words, " "));
    }
    return NULL;
}

int ledger_fill(SeriesSet *set, const Ledger *ledger, Error *error)
{
    LIST_EACH (series, &ledger->series) {
        Series paired = *series;
        if (!series->failure)
            paired.pairing = ledger->pairing;
        if (series_set_add(set, &paired, error))
            return -1;
    }
    return 0;
}

static void write_metric(JsonWriter *writer, const Series *series)
{
    json_begin_object(writer, series->metric);
    json_write_string(writer, "unit", series->unit);
    json_write_string(writer, "better", direction_name(series->better));
    if (series->is_context)
        json_write_bool(writer, "context", true);
    if (series->is_exact)
        json_write_bool(writer, "exact", true);
    json_write_doubles(writer, "values", &series->values);
    json_end_object(writer);
}

/* The members of one benchmark, from series that all have the same dimensions. */
static void write_benchmark(JsonWriter *writer, const Series *series, size_t count)
{
    static const char *const ENDINGS[] = {
        [ENDING_STEADY] = "steady", [ENDING_STOPPED] = "stopped", [ENDING_FAILED] = "failed"};
    json_begin_object(writer, "dimensions");
    for (size_t i = 0; count > 0 && i < series->dimensions.count; i++)
        json_write_string(writer, series->dimensions.items[i].key,
                          series->dimensions.items[i].value);
    json_end_object(writer);
    if (count > 0 && series->origin.key) {
        json_begin_object(writer, "origin");
        json_write_string(writer, "key", series->origin.key);
        json_write_string(writer, "value", series->origin.value);
        json_end_object(writer);
    }
    json_begin_object(writer, "metrics");
    for (size_t i = 0; i < count; i++)
        if (!series[i].failure)
            write_metric(writer, &series[i]);
    json_end_object(writer);
    for (size_t i = 0; i < count; i++) {
        if (!series[i].failure)
            continue;
        json_begin_object(writer, "failure");
        json_write_string(writer, "ending", ENDINGS[series[i].ending]);
        json_write_string(writer, "text", series[i].failure);
        json_end_object(writer);
    }
}

static void write_ledger(JsonWriter *writer, const Ledger *ledger)
{
    json_begin_object(writer, NULL);
    json_write_string(writer, "format", "abscope-run");
    json_write_number(writer, "version", FORMAT_VERSION);
    json_begin_object(writer, "pairing");
    json_write_string(writer, "id", ledger->pairing.id);
    json_write_number(writer, "treatments", (double)ledger->pairing.treatments);
    json_write_bool(writer, "sequential", ledger->pairing.is_sequential);
    json_write_string(writer, "caveat", ledger->pairing.caveat);
    json_end_object(writer);
    json_write_string(writer, "command", ledger->command);
    json_write_strings(writer, "notes", &ledger->notes);
    /* A command's own costs lie at the top, where Firecracker's tools look for metrics. */
    write_benchmark(writer, ledger->series.items, ledger->is_of_harness ? 0 : ledger->series.count);
    json_begin_array(writer, "benchmarks");
    for (size_t i = 0; ledger->is_of_harness && i < ledger->series.count; i++) {
        json_begin_object(writer, NULL);
        write_benchmark(writer, &ledger->series.items[i], 1);
        json_end_object(writer);
    }
    json_end_array(writer);
    json_end_object(writer);
}

int ledger_save(const Ledger *ledger, const char *folder, Error *error)
{
    Buffer text = {0}, path = {0};
    write_ledger(&(JsonWriter){.out = &text, .indented_levels = 2}, ledger);
    buffer_printf(&path, "%s/metrics.json", folder);
    bool failed = arena_check(ledger->arena, error) || buffer_check(&text, error) ||
                  buffer_check(&path, error) ||
                  file_write(buffer_text(&path), text.data, text.length, error);
    buffer_free(&text);
    buffer_free(&path);
    return failed ? -1 : 0;
}

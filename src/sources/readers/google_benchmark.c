/* Google Benchmark's JSON. Each repetition is a sample; aggregates stand in only when there are
 * none. */
#include "base/text/text.h"
#include "sources/readers/reader.h"

#include <math.h>
#include <string.h>

static const char *const time_keys[] = {"real_time", "cpu_time"};

static const char *const usual_aggregates[] = {"mean", "median", "stddev", "cv", "BigO", "RMS"};

static bool claims(const cJSON *record)
{
    const cJSON *benchmarks = json_get(record, "benchmarks");
    return cJSON_IsArray(benchmarks) &&
           (json_get(record, "context") || json_get(benchmarks->child, "real_time"));
}

/* "mean", "BigO" and so on; NULL for a repetition. Old files mark them by name alone. */
static const char *aggregate_of(const cJSON *row)
{

    const char *type = json_get_string(row, "run_type");
    const char *stated = json_get_string(row, "aggregate_name");
    if (type && strcmp(type, "aggregate") != 0)
        return NULL;
    const char *name = json_get_string(row, "name");
    const char *suffix = name ? strrchr(name, '_') : NULL;
    if (!stated && suffix &&
        text_index(suffix + 1, usual_aggregates, COUNT_OF(usual_aggregates)) >= 0)
        return suffix + 1;
    return stated ? stated : type;
}

static bool has_failed(const cJSON *row)
{
    return cJSON_IsTrue(json_get(row, "error_occurred")) || cJSON_IsTrue(json_get(row, "skipped"));
}

static const char *benchmark_of(const cJSON *row)
{
    const char *name = json_get_string(row, "run_name");
    return name ? name : json_get_string(row, "name");
}

static bool is_measure(const cJSON *item)
{
    static const char *const bookkeeping[] = {
        "name",        "run_name",         "label",   "family_index", "per_family_instance_index",
        "repetitions", "repetition_index", "threads", "iterations"};
    return (cJSON_IsNull(item) || cJSON_IsNumber(item) || !isnan(json_number(item))) &&
           text_index(item->string, bookkeeping, COUNT_OF(bookkeeping)) < 0;
}

static Series *series_for(Reading *reading, const cJSON *row, const char *key, Error *error)
{
    bool is_time = text_index(key, time_keys, COUNT_OF(time_keys)) >= 0;
    const char *time_unit = json_get_string(row, "time_unit");
    Dimension benchmark = {"benchmark", benchmark_of(row)};
    SeriesName name = {.metric = key, .unit = "", .dimensions = {&benchmark, 1, 1}};
    if (is_time)
        name.unit = time_unit ? time_unit : "ns";
    else if (text_ends_with(key, "_per_second"))
        name.unit = text_starts_with(key, "bytes") ? "B/s" : "Count/Second";
    Series *series = reading_series(reading, &name, error);
    if (series)
        series->is_context = !is_time;
    return series;
}

static int read_repetition(Reading *reading, const cJSON *row, Error *error)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, row) {
        if (!is_measure(item))
            continue;
        Series *series = series_for(reading, row, item->string, error);
        if (!series || reading_add_value(reading, series, json_number(item), error))
            return -1;
    }
    return 0;
}

static int read_aggregate(Reading *reading, const cJSON *row, Error *error)
{
    const char *aggregate = aggregate_of(row);
    bool is_mean = strcmp(aggregate, "mean") == 0;
    bool is_deviation = strcmp(aggregate, "stddev") == 0;

    if ((!is_mean && !is_deviation) || !json_get(row, "run_name"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(time_keys); i++) {
        Series *series = series_for(reading, row, time_keys[i], error);
        if (!series)
            return -1;
        double value = json_get_number(row, time_keys[i]);
        double count = json_get_number(row, "repetitions");
        Moments summary = {count >= 1 ? count : json_get_number(row, "iterations"), value, NAN};
        if (series->values.count == 0 && is_mean && reading_add_summary(series, &summary, error))
            return -1;
        if (series->moments.count > 1 && is_deviation && value >= 0)
            series->moments.deviation = value;
    }
    return 0;
}

typedef struct LeftOut {
    size_t count;
    const char *first;
} LeftOut;

static void leave_out(LeftOut *left, const cJSON *row)
{
    if (left->count++ == 0)
        left->first = benchmark_of(row);
}

static void note_left_out(Reading *reading, const LeftOut *left, const char *kind)
{
    if (left->count)
        reading_note(reading, "left out %zu %s%s (the first is of %s)", left->count, kind,
                     text_plural(left->count), left->first);
}

static int read_record(Reading *reading, const cJSON *record, Error *error)
{
    const cJSON *rows = json_get(record, "benchmarks");
    LeftOut failed = {0};
    LeftOut aggregates = {0};
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        if (!benchmark_of(row))
            return error_set(error, ERROR_INPUT, "a benchmark has no \"name\"");
        if (has_failed(row))
            leave_out(&failed, row);
        else if (!aggregate_of(row) && read_repetition(reading, row, error))
            return -1;
    }
    cJSON_ArrayForEach (row, rows) {
        const char *aggregate = has_failed(row) ? NULL : aggregate_of(row);
        if (aggregate && read_aggregate(reading, row, error))
            return -1;
        if (aggregate && text_index(aggregate, usual_aggregates, COUNT_OF(usual_aggregates)) < 0)
            leave_out(&aggregates, row);
    }
    note_left_out(reading, &failed, "skipped or failed run");
    note_left_out(reading, &aggregates, "custom aggregate");
    return 0;
}

const Reader google_benchmark_reader = {.markers = {"\"benchmarks\"", "\"real_time\""},
                                        .claims_record = claims,
                                        .read_record = read_record};

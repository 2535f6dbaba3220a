/* Firecracker's metrics.json, which `abscope run` also writes. */
#include "sources/readers/reader.h"

static bool claims(const cJSON *record)
{
    const cJSON *metrics = json_get(record, "metrics");
    return cJSON_IsObject(metrics) &&
           (json_get(record, "dimensions") || json_get(metrics->child, "values"));
}

static int read_record(Reading *reading, const cJSON *record, Error *error)
{
    const cJSON *dimensions = json_get(record, "dimensions");
    if (dimensions && !cJSON_IsObject(dimensions) && !cJSON_IsNull(dimensions))
        return error_set(error, ERROR_INPUT, "\"dimensions\" must be an object");
    SeriesName name = {0};
    name_set_all(&name, reading->arena, dimensions);
    reading->has_scenarios = reading->is_harmless = true;

    const cJSON *metric;
    cJSON_ArrayForEach (metric, json_get(record, "metrics")) {
        const char *unit = json_get_string(metric, "unit");
        name.metric = metric->string;
        name.unit = unit ? unit : "";
        Series *series = reading_series(reading, &name, error);
        if (!series ||
            reading_add_list(reading, series, json_get(metric, "values"), "values", error))
            return -1;
        series->is_context = cJSON_IsTrue(json_get(metric, "context"));
    }
    return 0;
}

const Reader metrics_json_reader = {
    .markers = {"\"metrics\"", "\"values\""}, .claims_record = claims, .read_record = read_record};

/* criterion's BENCHMARK/BASELINE/sample.json. A sample is a batch's time over its iterations. */
#include "base/os/file.h"
#include "base/text/text.h"
#include "sources/readers/reader.h"

#include <math.h>
#include <string.h>

/* Old files are [[iterations], [times]]. */
static const cJSON *column(const cJSON *record, const char *key, int index)
{
    const cJSON *list = json_get(record, key);
    if (cJSON_IsArray(record) && cJSON_GetArraySize(record) == 2)
        list = cJSON_GetArrayItem(record, index);
    return cJSON_IsArray(list) ? list : NULL;
}

static bool claims(const cJSON *record)
{
    return column(record, "iters", 0) && column(record, "times", 1);
}

static const char *folder_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_strndup(arena, path, (size_t)(slash - path)) : ".";
}

/* Folder names are shortened and sanitised, so two benchmarks may differ only in benchmark.json. */
static int name_series(SeriesName *name, Reading *reading, Error *error)
{
    Arena *arena = reading->arena;
    const char *id = ".";
    if (reading->path_in_tree)
        id = folder_of(arena, folder_of(arena, reading->path_in_tree));
    const char *text = NULL;
    if (reading->read_beside &&
        text_starts_with(file_base_name(arena, reading->path), "sample.json") &&
        reading->read_beside(&text, reading, "benchmark.json", error))
        return -1;
    if (text) {
        cJSON *about;
        if (json_parse(&about, text, strlen(text), error))
            return error_prefix(error, "benchmark.json beside it");
        if (json_get_string(about, "full_id"))
            id = arena_strdup(arena, json_get_string(about, "full_id"));
        cJSON_Delete(about);
    }
    if (strcmp(id, ".") != 0)
        name_set(name, arena, "benchmark", id);
    if (reading_splits_on(reading, "baseline"))
        name_set(name, arena, "baseline", file_base_name(arena, folder_of(arena, reading->path)));
    return 0;
}

static int read_record(Reading *reading, const cJSON *record, Error *error)
{
    Doubles iterations;
    Doubles times;
    if (!json_numbers(&iterations, reading->arena, column(record, "iters", 0)) ||
        !json_numbers(&times, reading->arena, column(record, "times", 1)) ||
        iterations.count != times.count)
        return error_set(error, ERROR_INPUT,
                         "\"iters\" and \"times\" must be lists of equally many numbers");
    SeriesName name = {.metric = "time", .unit = "ns"};
    if (name_series(&name, reading, error))
        return -1;
    Series *series = reading_series(reading, &name, error);
    if (!series)
        return -1;
    series->may_be_stale = true;
    for (size_t i = 0; i < times.count; i++)
        if (reading_add_value(reading, series,
                              iterations.items[i] > 0 ? times.items[i] / iterations.items[i] : NAN,
                              error))
            return -1;
    return 0;
}

const Reader criterion_reader = {
    .markers = {"\"iters\"", "\"times\""}, .claims_record = claims, .read_record = read_record};

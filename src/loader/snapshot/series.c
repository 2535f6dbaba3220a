#include "loader/snapshot/series.h"

#include "base/text/text.h"

#include <string.h>

static const char *const ENDINGS[] = {"normal", "steady", "stopped", "failed"};

static void write_series(JsonWriter *json, const Series *series)
{
    json_begin_object(json, NULL);
    json_write_string(json, "metric", series->metric);
    json_begin_object(json, "dimensions");
    LIST_EACH (dimension, &series->dimensions)
        json_write_string(json, dimension->key, dimension->value);
    json_end_object(json);
    json_write_string(json, "unit", series->unit);
    json_write_string(json, "better", direction_name(series->better));
    json_write_bool(json, "context", series->is_context);
    json_write_bool(json, "exact", series->is_exact);
    json_write_number(json, "parts", (double)series->parts);
    json_write_number(json, "non_finite", (double)series->non_finite);
    json_write_strings(json, "notes", &series->notes);
    json_write_bool(json, "mixed", series->is_mixed);
    if (series->failure) {
        json_write_string(json, "ending", ENDINGS[series->ending]);
        json_write_string(json, "failure", series->failure);
    }
    if (series->origin.key) {
        json_write_string(json, "origin_key", series->origin.key);
        json_write_string(json, "origin", series->origin.value);
    }
    if (series->moments.count > 0) {
        json_begin_object(json, "summary");
        json_write_number(json, "count", series->moments.count);
        json_write_number(json, "mean", series->moments.mean);
        json_write_number(json, "deviation", series->moments.deviation);
        json_end_object(json);
    }
    json_write_doubles(json, "values", &series->values);
    json_end_object(json);
}

void snapshot_write_series(JsonWriter *json, const SeriesSet *set)
{
    json_write_bool(json, "from_metrics_json", set->from_metrics_json);
    json_write_strings(json, "series_notes", &set->notes);
    json_begin_array(json, "series");
    LIST_EACH (series, &set->series)
        write_series(json, series);
    json_end_array(json);
}

static Dimensions read_dimensions(Decoder *decoder, const cJSON *object)
{
    Dimensions dimensions = {0};
    const cJSON *map = json_get(object, "dimensions"), *item;
    decoder_expect(decoder, cJSON_IsObject(map), "dimensions");
    cJSON_ArrayForEach (item, map) {
        decoder_expect(decoder, cJSON_IsString(item), "dimensions");
        if (!decoder->failed)
            LIST_PUSH(&decoder->scratch, &dimensions, (Dimension){item->string, item->valuestring});
    }
    return dimensions;
}

static void read_series(Decoder *decoder, SeriesSet *set, const cJSON *object)
{
    Arena *scratch = &decoder->scratch;
    Series series = {.metric = decode_text(decoder, scratch, object, "metric")};
    decoder_enter(decoder, "series", series.metric);
    series.dimensions = read_dimensions(decoder, object);
    series.unit = decode_text(decoder, scratch, object, "unit");
    series.is_context = cJSON_IsTrue(json_get(object, "context"));
    series.is_exact = cJSON_IsTrue(json_get(object, "exact"));
    series.parts = decode_count(decoder, object, "parts", LARGEST_COUNT);
    series.non_finite = decode_count(decoder, object, "non_finite", LARGEST_COUNT);
    series.notes = decode_texts(decoder, scratch, object, "notes");
    series.is_mixed = cJSON_IsTrue(json_get(object, "mixed"));
    if (json_get(object, "ending")) {
        const char *name = decode_text(decoder, scratch, object, "ending");
        int ending = text_index(name, ENDINGS, COUNT_OF(ENDINGS));
        decoder_expect(decoder, ending > ENDING_NORMAL, "ending");
        series.ending = (Ending)ending;
        series.failure = decode_text(decoder, scratch, object, "failure");
    }
    if (json_get(object, "origin"))
        series.origin = (Dimension){decode_text(decoder, scratch, object, "origin_key"),
                                    decode_text(decoder, scratch, object, "origin")};

    const char *better = json_get_string(object, "better");
    for (Direction direction = BETTER_LOWER; better && direction <= BETTER_HIGHER; direction++)
        if (strcmp(better, direction_name(direction)) == 0)
            series.better = direction;
    const cJSON *summary = json_get(object, "summary"), *values = json_get(object, "values");
    if (summary)
        series.moments = (Moments){(double)decode_count(decoder, summary, "count", LARGEST_COUNT),
                                   decode_figure(decoder, summary, "mean"),
                                   decode_figure(decoder, summary, "deviation")};
    decoder_expect(decoder, cJSON_IsArray(values) && json_numbers(&series.values, scratch, values),
                   "values");
    if (!decoder->failed && series_set_add(set, &series, decoder->error) < 0)
        decoder->failed = true;
}

const SeriesSet *snapshot_read_series(Decoder *decoder, const cJSON *object)
{
    SeriesSet *set = shared_new_held(decoder->evidence, sizeof *set);
    if (!set)
        return NULL;
    set->from_metrics_json = cJSON_IsTrue(json_get(object, "from_metrics_json"));
    set->notes = decode_texts(decoder, &set->shared.arena, object, "series_notes");
    EACH_ELEMENT (series, decoder, object, "series")
        read_series(decoder, set, series);
    decoder->scratch.failed |= set->shared.arena.failed;
    return set;
}

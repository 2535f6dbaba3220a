#include "report/json/settings.h"

#include "base/text/text.h"

#include <math.h>
#include <string.h>

static const char *const list_settings[] = {"ignore", "drop-dimension", "better"};

static const char *key_of(Arena *arena, const char *flag)
{
    Strings words = text_split(arena, flag, '-');
    return strings_join(arena, &words, "_");
}

static void write_plain(JsonWriter *json, const char *key, const char *value)
{
    double number;
    /* A seed too long for a double stays text. */
    if (number_parse(&number, value) && (fabs(number) < 0x1p53 || strcmp(key, "seed") != 0))
        json_write_number(json, key, number);
    else if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
        json_write_bool(json, key, *value == 't');
    else if (strcmp(key, "mem_limit") == 0)
        json_write_number(json, key, NAN);
    else
        json_write_string(json, key, value);
}

static void write_overrides(JsonWriter *json, const char *key, const Threshold *threshold)
{
    json_begin_object(json, key);
    LIST_EACH (override, &threshold->overrides)
        json_write_number(json, override->metric, override->value);
    json_end_object(json);
}

void json_write_settings(JsonWriter *json, Arena *arena, const Settings *settings)
{
    Assignments all = settings_all(arena, settings);
    json_begin_object(json, "settings");
    LIST_EACH (setting, &all)
        if (!strchr(setting->value, '=') &&
            text_index(setting->name, list_settings, COUNT_OF(list_settings)) < 0)
            write_plain(json, key_of(arena, setting->name), setting->value);
    for (size_t i = 0; i < COUNT_OF(list_settings); i++) {
        json_begin_array(json, key_of(arena, list_settings[i]));
        LIST_EACH (setting, &all)
            if (strcmp(setting->name, list_settings[i]) == 0)
                json_write_string(json, NULL, setting->value);
        json_end_array(json);
    }
    write_overrides(json, "significance_by_metric", &settings->significance);
    write_overrides(json, "absolute_strength_by_metric", &settings->absolute_strength);
    write_overrides(json, "noise_threshold_by_metric", &settings->noise);
    json_end_object(json);
}

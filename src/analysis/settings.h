/* Everything that can change a verdict. Flags, config, snapshots and the screen all set it by name.
 */
#pragma once

#include "base/memory/list.h"
#include "model/series.h"

#include <stdint.h>

typedef struct MetricValue {
    const char *metric;
    double value;
} MetricValue;

typedef struct Threshold {
    double value;
    LIST(MetricValue) overrides;
} Threshold;

typedef struct MetricDirection {
    const char *metric;
    Direction better;
} MetricDirection;

/* Matches a series that has all these values; "metric" is a key too. */
typedef struct IgnoreRule {
    const char *text;
    Dimensions terms;
} IgnoreRule;

typedef enum SeriesRule { RULE_AUTO, RULE_SCENARIO, RULE_ROW } SeriesRule;
typedef enum Normalize { NORMALIZE_AUTO, NORMALIZE_ITEM, NORMALIZE_BYTE, NORMALIZE_NONE } Normalize;
typedef enum Grouping { GROUP_PIPELINE, GROUP_NAME } Grouping;

typedef struct Settings {
    Arena arena;
    Threshold significance;
    Threshold absolute_strength;
    Threshold noise;
    size_t resamples;
    uint64_t seed;
    SeriesRule rule;
    LIST(IgnoreRule) ignores; /* the user's own */
    bool default_ignores;
    Strings dropped_dimensions;
    LIST(MetricDirection) directions;
    double mem_limit; /* NAN when there is none */
    double mem_threshold;
    double work_tolerance;
    Normalize normalize;
    Grouping group;
} Settings;

/* A setting as text: the name of its flag without dashes, and a value. */
typedef struct Assignment {
    const char *name;
    const char *value; /* "true" or "false" for a flag that takes no value */
} Assignment;

typedef LIST(Assignment) Assignments;

void settings_init(Settings *settings);
int settings_copy(Settings *out, const Settings *settings, Error *error);
void settings_free(Settings *settings);

bool settings_has(const char *name);
/* settings_set(settings, "noise-threshold", "bw_read=0.1", error). A failure changes nothing. */
int settings_set(Settings *settings, const char *name, const char *value, Error *error);

int settings_apply(Settings *settings, const Assignments *assignments, Error *error);

/* The assignments that rebuild these settings, whatever the defaults are. */
Assignments settings_all(Arena *arena, const Settings *settings);
Assignments settings_defaults(Arena *arena);
bool assignments_contain(const Assignments *assignments, const Assignment *wanted);

double threshold_for(const Threshold *threshold, const char *metric);

#include "analysis/settings.h"

#include "base/text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_RESAMPLES 10000000

static const Settings DEFAULTS = {
    .significance.value = 0.01,
    .noise.value = 0.05,
    .resamples = 9999,
    .seed = 1,
    .default_ignores = true,
    .mem_limit = NAN,
    .mem_threshold = 0.15,
    .work_tolerance = 0.005,
};

typedef enum SettingId {
    SIGNIFICANCE,
    ABSOLUTE_STRENGTH,
    NOISE_THRESHOLD,
    RESAMPLES,
    SEED,
    RULE,
    IGNORE,
    NO_DEFAULT_IGNORES,
    DROP_DIMENSION,
    BETTER,
    MEM_LIMIT,
    MEM_THRESHOLD,
    WORK_TOLERANCE,
    NORMALIZE,
    GROUP,
    SETTING_COUNT,
} SettingId;

static const char *const NAMES[SETTING_COUNT] = {
    [SIGNIFICANCE] = "significance",
    [ABSOLUTE_STRENGTH] = "absolute-strength",
    [NOISE_THRESHOLD] = "noise-threshold",
    [RESAMPLES] = "resamples",
    [SEED] = "seed",
    [RULE] = "rule",
    [IGNORE] = "ignore",
    [NO_DEFAULT_IGNORES] = "no-default-ignores",
    [DROP_DIMENSION] = "drop-dimension",
    [BETTER] = "better",
    [MEM_LIMIT] = "mem-limit",
    [MEM_THRESHOLD] = "mem-threshold",
    [WORK_TOLERANCE] = "work-tolerance",
    [NORMALIZE] = "normalize",
    [GROUP] = "group",
};

static const char *const RULES[] = {"auto", "scenario", "row"};
static const char *const NORMALIZERS[] = {"auto", "item", "byte", "none"};
static const char *const GROUPINGS[] = {"pipeline", "name"};
static const char *const TRUTHS[] = {"false", "true"};
static const char *const DIRECTIONS[] = {[BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher"};

/* The parsers below change nothing, and return what they expected, when the text is wrong. */

static const char *parse_fraction(double *out, const char *text)
{
    char digits[64];
    bool is_percent = text_ends_with(text, "%") && strlen(text) < sizeof digits;
    if (is_percent)
        text_copy(digits, strlen(text), text);
    double value;
    if (!number_parse(&value, is_percent ? digits : text) || value < 0)
        return "a fraction such as 0.05, or a percentage such as 5%";
    *out = is_percent ? value / 100 : value;
    return NULL;
}

static const char *parse_probability(double *out, const char *text)
{
    double value = 0;
    if (parse_fraction(&value, text) || value > 1)
        return "a probability from 0 to 1, such as 0.01";
    *out = value;
    return NULL;
}

static const char *parse_amount(double *out, const char *text)
{
    double value;
    if (!number_parse(&value, text) || value < 0)
        return "a number of 0 or more";
    *out = value;
    return NULL;
}

static const char *parse_threshold(Threshold *threshold, Arena *arena, const char *text,
                                   const char *(*parse)(double *, const char *))
{
    const char *equals = strrchr(text, '=');
    if (!equals)
        return parse(&threshold->value, text);
    MetricValue given = {arena_strndup(arena, text, (size_t)(equals - text)), 0};
    const char *expected = equals > text ? parse(&given.value, equals + 1) : "a metric before =";
    if (expected)
        return expected;
    LIST_EACH (override, &threshold->overrides) {
        if (strcmp(override->metric, given.metric) == 0) {
            *override = given;
            return NULL;
        }
    }
    LIST_PUSH(arena, &threshold->overrides, given);
    return NULL;
}

static bool parse_whole(uint64_t *out, const char *text)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno)
        return false;
    *out = value;
    return true;
}

static const char *parse_resamples(Settings *settings, const char *text)
{
    uint64_t count;
    if (!parse_whole(&count, text) || count < 1 || count > MOST_RESAMPLES)
        return "a whole number from 1 to 10000000";
    settings->resamples = (size_t)count;
    return NULL;
}

static const char *parse_ignore(Settings *settings, const char *text)
{
    Arena *arena = &settings->arena;
    IgnoreRule rule = {.text = arena_strdup(arena, text)};
    Strings terms = text_split(arena, text, ',');
    LIST_EACH (term, &terms) {
        const char *equals = strchr(*term, '=');
        if (!equals || equals == *term)
            return "KEY=VALUE, or several joined by commas";
        LIST_PUSH(arena, &rule.terms,
                  (Dimension){arena_strndup(arena, *term, (size_t)(equals - *term)), equals + 1});
    }
    LIST_EACH (known, &settings->ignores)
        if (strcmp(known->text, text) == 0)
            return NULL;
    LIST_PUSH(arena, &settings->ignores, rule);
    return NULL;
}

static const char *parse_better(Settings *settings, const char *text)
{
    const char *equals = strrchr(text, '=');
    int better =
        equals && equals > text ? text_index(equals + 1, DIRECTIONS, COUNT_OF(DIRECTIONS)) : -1;
    if (better < 0)
        return "METRIC=lower or METRIC=higher";
    MetricDirection given = {arena_strndup(&settings->arena, text, (size_t)(equals - text)),
                             (Direction)better};
    LIST_EACH (known, &settings->directions) {
        if (strcmp(known->metric, given.metric) == 0) {
            *known = given;
            return NULL;
        }
    }
    LIST_PUSH(&settings->arena, &settings->directions, given);
    return NULL;
}

static const char *parse_limit(Settings *settings, const char *text)
{
    double bytes = NAN;
    if (strcmp(text, "none") != 0 && (!number_parse_size(&bytes, text) || bytes == 0))
        return "a size such as 16GiB, or none";
    settings->mem_limit = bytes;
    return NULL;
}

static const char *parse_choice(Settings *settings, SettingId id, const char *text)
{
    int choice;
    switch (id) {
    case RULE:
        if ((choice = text_index(text, RULES, COUNT_OF(RULES))) < 0)
            return "scenario, row or auto";
        settings->rule = (SeriesRule)choice;
        return NULL;
    case NORMALIZE:
        if ((choice = text_index(text, NORMALIZERS, COUNT_OF(NORMALIZERS))) < 0)
            return "auto, item, byte or none";
        settings->normalize = (Normalize)choice;
        return NULL;
    case GROUP:
        if ((choice = text_index(text, GROUPINGS, COUNT_OF(GROUPINGS))) < 0)
            return "pipeline or name";
        settings->group = (Grouping)choice;
        return NULL;
    default:
        if ((choice = text_index(text, TRUTHS, COUNT_OF(TRUTHS))) < 0)
            return "true or false";
        settings->default_ignores = !choice;
        return NULL;
    }
}

static const char *parse_setting(Settings *settings, SettingId id, const char *text)
{
    Arena *arena = &settings->arena;
    switch (id) {
    case SIGNIFICANCE:
        return parse_threshold(&settings->significance, arena, text, parse_probability);
    case ABSOLUTE_STRENGTH:
        return parse_threshold(&settings->absolute_strength, arena, text, parse_amount);
    case NOISE_THRESHOLD:
        return parse_threshold(&settings->noise, arena, text, parse_fraction);
    case RESAMPLES:
        return parse_resamples(settings, text);
    case SEED:
        return parse_whole(&settings->seed, text) ? NULL : "a whole number";
    case IGNORE:
        return parse_ignore(settings, text);
    case DROP_DIMENSION:
        if (!*text)
            return "a dimension's name";
        strings_add(arena, &settings->dropped_dimensions, "%s", text);
        return NULL;
    case BETTER:
        return parse_better(settings, text);
    case MEM_LIMIT:
        return parse_limit(settings, text);
    case MEM_THRESHOLD:
        return parse_fraction(&settings->mem_threshold, text);
    case WORK_TOLERANCE:
        return parse_fraction(&settings->work_tolerance, text);
    default:
        return parse_choice(settings, id, text);
    }
}

bool settings_has(const char *name)
{
    return text_index(name, NAMES, SETTING_COUNT) >= 0;
}

int settings_set(Settings *settings, const char *name, const char *value, Error *error)
{
    int id = text_index(name, NAMES, SETTING_COUNT);
    if (id < 0)
        return error_set(error, ERROR_USAGE, "there is no setting \"%s\"", name);
    const char *expected = parse_setting(settings, (SettingId)id, value);
    if (expected)
        return error_set(error, ERROR_USAGE, "--%s: expected %s, not \"%s\"", name, expected,
                         value);
    return arena_check(&settings->arena, error);
}

static void assign(Assignments *out, Arena *arena, SettingId id, const char *value)
{
    LIST_PUSH(arena, out, (Assignment){NAMES[id], arena_strdup(arena, value)});
}

static void assign_threshold(Assignments *out, Arena *arena, SettingId id,
                             const Threshold *threshold)
{
    assign(out, arena, id, number_exact(threshold->value).text);
    LIST_EACH (override, &threshold->overrides)
        assign(out, arena, id,
               arena_printf(arena, "%s=%s", override->metric, number_exact(override->value).text));
}

Assignments settings_all(Arena *arena, const Settings *settings)
{
    Assignments all = {0};
    assign_threshold(&all, arena, SIGNIFICANCE, &settings->significance);
    assign_threshold(&all, arena, ABSOLUTE_STRENGTH, &settings->absolute_strength);
    assign_threshold(&all, arena, NOISE_THRESHOLD, &settings->noise);
    assign(&all, arena, RESAMPLES, short_printf("%zu", settings->resamples).text);
    assign(&all, arena, SEED, short_printf("%" PRIu64, settings->seed).text);
    assign(&all, arena, RULE, RULES[settings->rule]);
    LIST_EACH (rule, &settings->ignores)
        assign(&all, arena, IGNORE, rule->text);
    assign(&all, arena, NO_DEFAULT_IGNORES, TRUTHS[!settings->default_ignores]);
    LIST_EACH (key, &settings->dropped_dimensions)
        assign(&all, arena, DROP_DIMENSION, *key);
    LIST_EACH (direction, &settings->directions)
        assign(&all, arena, BETTER,
               arena_printf(arena, "%s=%s", direction->metric, DIRECTIONS[direction->better]));
    ShortText limit =
        isnan(settings->mem_limit) ? (ShortText){"none"} : number_exact(settings->mem_limit);
    assign(&all, arena, MEM_LIMIT, limit.text);
    assign(&all, arena, MEM_THRESHOLD, number_exact(settings->mem_threshold).text);
    assign(&all, arena, WORK_TOLERANCE, number_exact(settings->work_tolerance).text);
    assign(&all, arena, NORMALIZE, NORMALIZERS[settings->normalize]);
    assign(&all, arena, GROUP, GROUPINGS[settings->group]);
    return all;
}

Assignments settings_defaults(Arena *arena)
{
    return settings_all(arena, &DEFAULTS);
}

bool assignments_contain(const Assignments *assignments, const Assignment *wanted)
{
    LIST_EACH (each, assignments)
        if (strcmp(each->name, wanted->name) == 0 && strcmp(each->value, wanted->value) == 0)
            return true;
    return false;
}

int settings_apply(Settings *settings, const Assignments *assignments, Error *error)
{
    LIST_EACH (assignment, assignments)
        if (settings_set(settings, assignment->name, assignment->value, error) < 0)
            return -1;
    return 0;
}

void settings_init(Settings *settings)
{
    *settings = DEFAULTS;
}

int settings_copy(Settings *out, const Settings *settings, Error *error)
{
    Arena scratch = {0};
    Assignments all = settings_all(&scratch, settings);
    settings_init(out);
    int result = scratch.failed ? error_no_memory(error) : settings_apply(out, &all, error);
    arena_free(&scratch);
    if (result < 0)
        settings_free(out);
    return result;
}

void settings_free(Settings *settings)
{
    arena_free(&settings->arena);
    settings_init(settings);
}

double threshold_for(const Threshold *threshold, const char *metric)
{
    LIST_EACH (override, &threshold->overrides)
        if (strcmp(override->metric, metric) == 0)
            return override->value;
    return threshold->value;
}

/* CloudWatch's embedded metric format: lines of JSON in a log, or in pytest's JSON report. */
#include "sources/readers/lines.h"
#include "sources/readers/reader.h"

#define MARKER "\"_aws\""

static void name_dimensions(SeriesName *name, Arena *arena, const cJSON *directive,
                            const cJSON *line)
{
    const cJSON *set;
    const cJSON *key;
    cJSON_ArrayForEach (set, json_get(directive, "Dimensions"))
        cJSON_ArrayForEach (key, set)
            if (cJSON_IsString(key))
                name_set_json(name, arena, key->valuestring, json_get(line, key->valuestring));
}

static int read_directive(Reading *reading, const cJSON *directive, const cJSON *line, Error *error)
{
    SeriesName name = {0};
    name_dimensions(&name, reading->arena, directive, line);
    const cJSON *metric;
    cJSON_ArrayForEach (metric, json_get(directive, "Metrics")) {
        const char *unit = json_get_string(metric, "Unit");
        name.unit = unit ? unit : "None";
        name.metric = json_get_string(metric, "Name");
        if (!name.metric)
            return error_set(error, ERROR_INPUT, "a metric has no \"Name\"");
        Series *series = reading_series(reading, &name, error);
        if (!series ||
            reading_add_list(reading, series, json_get(line, name.metric), name.metric, error))
            return -1;
    }
    return 0;
}

/* A log may put a time or a level before the JSON. */
static const char *find_object(const char *line, const char *end)
{
    const char *marker = memmem(line, (size_t)(end - line), MARKER, strlen(MARKER));
    return marker ? memchr(line, '{', (size_t)(marker - line)) : NULL;
}

static int read_object(Reading *reading, const char *text, const char *start, const char *end,
                       Error *error)
{
    Arena numbers = {0};
    cJSON *object;
    size_t offset = (size_t)(start - text);
    int status =
        json_parse_packed(&object, &numbers, text, (size_t)(end - text), &offset, false, error);
    const cJSON *directive;
    cJSON_ArrayForEach (directive, json_get(json_get(object, "_aws"), "CloudWatchMetrics"))
        if (status == 0 && read_directive(reading, directive, object, error))
            status = error_prefix(error, "line %zu", line_number(text, start));
    cJSON_Delete(object);
    arena_free(&numbers);
    return status;
}

static int read_log(Reading *reading, const char *text, Error *error)
{
    reading->has_scenarios = true;
    for (const char *line = text; *line; line = line_next(line)) {
        const char *end = line_end(line);
        const char *object = find_object(line, end);
        if (object && read_object(reading, text, object, end, error))
            return -1;
    }
    return 0;
}

static bool claims_log(const char *text)
{
    const char *marker = strstr(text, MARKER);
    const char *before = marker ? memrchr(text, '\n', (size_t)(marker - text)) : NULL;
    return marker && find_object(before ? before + 1 : text, line_end(marker));
}

static bool claims_report(const cJSON *record)
{
    const cJSON *tests = json_get(record, "tests");
    return cJSON_IsArray(tests) &&
           (json_get(tests->child, "nodeid") || json_get(record, "collectors"));
}

/* A test's setup, call or teardown, or the import of a file of tests. */
static int read_phase(Reading *reading, const char *id, const cJSON *phase, Error *error)
{
    const char *output = json_get_string(phase, "stdout");
    if (output && read_log(reading, output, error))
        return error_prefix(error, "the output of %s", id);
    const char *outcome = json_get_string(phase, "outcome");
    if (!outcome || strcmp(outcome, "failed") != 0)
        return 0;
    const char *message = json_get_string(json_get(phase, "crash"), "message");
    const char *trace = json_get_string(phase, "longrepr");
    const char *text = arena_printf(reading->arena, "%s\n%s", message ? message : "the test failed",
                                    trace ? trace : "");
    Dimension test = {"test", id};
    return reading_add_failure(reading, &(SeriesName){.dimensions = {&test, 1, 1}}, ENDING_FAILED,
                               text, error);
}

static int read_report(Reading *reading, const cJSON *record, Error *error)
{
    static const char *const phases[] = {"setup", "call", "teardown"};
    const cJSON *test;
    cJSON_ArrayForEach (test, json_get(record, "tests")) {
        const char *id = json_get_string(test, "nodeid");
        for (size_t i = 0; i < COUNT_OF(phases); i++)
            if (read_phase(reading, id ? id : "a test", json_get(test, phases[i]), error))
                return -1;
    }
    cJSON_ArrayForEach (test, json_get(record, "collectors")) {
        const char *id = json_get_string(test, "nodeid");
        if (read_phase(reading, id ? id : "a file", test, error))
            return -1;
    }
    return reading_pass_over(reading,
                             "it is a test report without metrics; name its folder instead");
}

const Reader emf_log_reader = {
    .markers = {MARKER, "\"CloudWatchMetrics\""}, .claims_text = claims_log, .read_text = read_log};
const Reader emf_report_reader = {.markers = {"\"exitcode\"", "\"nodeid\""},
                                  .claims_record = claims_report,
                                  .read_record = read_report};

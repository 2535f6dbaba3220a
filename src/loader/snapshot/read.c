/* Checks everything that later code relies on, since a snapshot may come from anyone. */
#include "loader/snapshot/snapshot.h"

#include "base/json/json.h"
#include "base/limits.h"

#include <math.h>
#include <string.h>

enum { ATTEMPT_FIELDS = 9, SAMPLE_FIELDS = 3 };

#define LARGEST_COUNT 1e15

/* The first fault sticks, and reading goes on with harmless values. */
typedef struct Reading {
    Arena scratch;
    Evidence *evidence;
    const char *place;
    Error *error;
    bool failed;
} Reading;

static void expect(Reading *reading, bool holds, const char *key)
{
    if (holds || reading->failed)
        return;
    reading->failed = true;
    error_set(reading->error, ERROR_INPUT, "damaged snapshot: %s: \"%s\" is missing or wrong",
              reading->place, key);
}

static void enter(Reading *reading, const char *kind, const char *name)
{
    reading->place = arena_printf(&reading->scratch, "%s %s", kind, name);
}

static const char *read_text(Reading *reading, Arena *arena, const cJSON *object, const char *key)
{
    const char *text = json_get_string(object, key);
    expect(reading, text, key);
    return text ? arena_strdup(arena, text) : "";
}

static double read_figure(Reading *reading, const cJSON *object, const char *key)
{
    const cJSON *item = json_get(object, key);
    expect(reading, cJSON_IsNumber(item) || cJSON_IsNull(item), key);
    return json_number(item);
}

static size_t to_count(Reading *reading, double value, double largest, const char *key)
{
    bool is_count = value >= 0 && value <= largest && value == floor(value);
    expect(reading, is_count, key);
    return is_count ? (size_t)value : 0;
}

static size_t read_count(Reading *reading, const cJSON *object, const char *key, double largest)
{
    return to_count(reading, json_get_number(object, key), largest, key);
}

/* The first element. An array of numbers, which is packed and has none, is refused. */
static const cJSON *first_of(Reading *reading, const cJSON *array, const char *key)
{
    Doubles packed = {0};
    bool is_array = cJSON_IsArray(array);
    if (is_array && !array->child)
        json_numbers(&packed, &reading->scratch, array);
    expect(reading, is_array && packed.count == 0, key);
    return reading->failed || !array ? NULL : array->child;
}

#define EACH_ELEMENT(element, reading, object, key)                                                \
    for (const cJSON *(element) = first_of(reading, json_get(object, key), key);                   \
         (element) && !(reading)->failed; (element) = (element)->next)

static Strings read_texts(Reading *reading, Arena *arena, const cJSON *object, const char *key)
{
    Strings texts = {0};
    EACH_ELEMENT (item, reading, object, key) {
        expect(reading, cJSON_IsString(item), key);
        if (cJSON_IsString(item))
            LIST_PUSH(arena, &texts, arena_strdup(arena, item->valuestring));
    }
    return texts;
}

/* A row of numbers whose first is a shard; shards come in order. */
static const double *read_fields(Reading *reading, const cJSON *item, size_t count, int *shard,
                                 const char *key)
{
    Doubles fields = {0};
    bool is_whole = json_numbers(&fields, &reading->scratch, item) && fields.count == count;
    expect(reading, is_whole && fields.items[0] >= *shard, key);
    if (!is_whole)
        return NULL;
    *shard = (int)to_count(reading, fields.items[0], LIMIT_SHARD_INDEX, key);
    for (size_t i = 0; i < count; i++)
        expect(reading, !isinf(fields.items[i]), key);
    return reading->failed ? NULL : fields.items;
}

static void read_shards(Reading *reading, Arena *arena, Stage *stage, const cJSON *object)
{
    int shard = 0;
    EACH_ELEMENT (item, reading, object, "attempts") {
        const double *f = read_fields(reading, item, ATTEMPT_FIELDS, &shard, "attempts");
        if (!f)
            return;
        RowStatus status = (RowStatus)to_count(reading, f[1], STATUS_FAILED, "attempts");
        LIST_PUSH(arena, &stage->attempts,
                  (Attempt){shard, status, f[2], f[3], f[4], f[5], f[6], f[7], f[8]});
    }
    shard = 0;
    EACH_ELEMENT (item, reading, object, "memory") {
        const double *f = read_fields(reading, item, SAMPLE_FIELDS, &shard, "memory");
        if (f)
            LIST_PUSH(arena, &stage->samples, (MemorySample){shard, f[1], f[2]});
    }
}

static StageRow read_stage_row(Reading *reading, const cJSON *object)
{
    StageRow row = {.time = read_figure(reading, object, "time"),
                    .elapsed = read_figure(reading, object, "elapsed"),
                    .items = read_figure(reading, object, "items"),
                    .bytes = read_figure(reading, object, "bytes"),
                    .total_shards = read_figure(reading, object, "total_shards"),
                    .cpu = read_figure(reading, object, "cpu"),
                    .mem_peak = read_figure(reading, object, "mem_peak")};
    const char *status = read_text(reading, &reading->scratch, object, "status");
    expect(reading, row_status_parse(&row.status, status), "status");
    return row;
}

static void read_stage(Reading *reading, Execution *execution, const cJSON *object)
{
    Arena *arena = &execution->shared.arena;
    const cJSON *row = json_get(object, "row");
    Stage stage = {.name = read_text(reading, arena, object, "name"),
                   .has_row = row,
                   .repeated_rows = read_count(reading, object, "repeated_rows", LARGEST_COUNT)};
    if (row)
        stage.row = read_stage_row(reading, row);
    read_shards(reading, arena, &stage, object);
    expect(reading, stage.has_row || stage.attempts.count > 0, "row");
    expect(reading, !execution_stage(execution, stage.name), "name");
    LIST_PUSH(arena, &execution->stages, stage);
}

static const Execution *read_execution(Reading *reading, const cJSON *object)
{
    Execution *execution = shared_new_held(reading->evidence, sizeof *execution);
    if (!execution)
        return NULL;
    Arena *arena = &execution->shared.arena;
    execution_set_id(execution, read_text(reading, &reading->scratch, object, "id"));
    enter(reading, "execution", execution->id);
    execution->is_saved = true;
    execution->root_job = read_text(reading, arena, object, "root_job");
    execution->coordinator_job = read_text(reading, arena, object, "coordinator_job");
    execution->input_shards = read_figure(reading, object, "input_shards");
    execution->started = read_figure(reading, object, "started");
    execution->updated = read_figure(reading, object, "updated");
    execution->as_of = read_figure(reading, object, "as_of");
    execution->plan = read_texts(reading, arena, object, "plan");
    execution->notes = read_texts(reading, arena, object, "notes");
    EACH_ELEMENT (stage, reading, object, "stages")
        read_stage(reading, execution, stage);
    EACH_ELEMENT (item, reading, object, "logs") {
        LogLine line = {read_figure(reading, item, "time"),
                        (LogLevel)read_count(reading, item, "level", LOG_CRITICAL),
                        read_text(reading, arena, item, "key"),
                        read_text(reading, arena, item, "text")};
        LIST_PUSH(arena, &execution->logs, line);
    }
    reading->scratch.failed |= arena->failed;
    return execution;
}

static Dimensions read_dimensions(Reading *reading, const cJSON *object)
{
    Dimensions dimensions = {0};
    const cJSON *map = json_get(object, "dimensions"), *item;
    expect(reading, cJSON_IsObject(map), "dimensions");
    cJSON_ArrayForEach (item, map) {
        expect(reading, cJSON_IsString(item), "dimensions");
        if (!reading->failed)
            LIST_PUSH(&reading->scratch, &dimensions, (Dimension){item->string, item->valuestring});
    }
    return dimensions;
}

static void read_series(Reading *reading, SeriesSet *set, const cJSON *object)
{
    Arena *scratch = &reading->scratch;
    Series series = {.metric = read_text(reading, scratch, object, "metric")};
    enter(reading, "series", series.metric);
    series.dimensions = read_dimensions(reading, object);
    series.unit = read_text(reading, scratch, object, "unit");
    series.is_context = cJSON_IsTrue(json_get(object, "context"));
    series.is_exact = cJSON_IsTrue(json_get(object, "exact"));
    series.parts = read_count(reading, object, "parts", LARGEST_COUNT);
    series.non_finite = read_count(reading, object, "non_finite", LARGEST_COUNT);
    series.notes = read_texts(reading, scratch, object, "notes");

    const char *better = json_get_string(object, "better");
    for (Direction direction = BETTER_LOWER; better && direction <= BETTER_HIGHER; direction++)
        if (strcmp(better, direction_name(direction)) == 0)
            series.better = direction;
    const cJSON *summary = json_get(object, "summary"), *values = json_get(object, "values");
    if (summary)
        series.moments = (Moments){(double)read_count(reading, summary, "count", LARGEST_COUNT),
                                   read_figure(reading, summary, "mean"),
                                   read_figure(reading, summary, "deviation")};
    expect(reading, cJSON_IsArray(values) && json_numbers(&series.values, scratch, values),
           "values");
    if (!reading->failed && series_set_add(set, &series, reading->error) < 0)
        reading->failed = true;
}

static const SeriesSet *read_series_set(Reading *reading, const cJSON *object)
{
    SeriesSet *set = shared_new_held(reading->evidence, sizeof *set);
    if (!set)
        return NULL;
    set->from_metrics_json = cJSON_IsTrue(json_get(object, "from_metrics_json"));
    set->notes = read_texts(reading, &set->shared.arena, object, "series_notes");
    EACH_ELEMENT (series, reading, object, "series")
        read_series(reading, set, series);
    reading->scratch.failed |= set->shared.arena.failed;
    return set;
}

static void read_arm(Reading *reading, const cJSON *object)
{
    Arena *arena = &reading->evidence->shared.arena;
    Arm arm = {.name = read_text(reading, arena, object, "name")};
    enter(reading, "arm", arm.name);
    arm.spec = read_text(reading, arena, object, "spec");
    arm.notes = read_texts(reading, arena, object, "notes");
    EACH_ELEMENT (executions, reading, object, "trials") {
        Trial trial = {0};
        for (const cJSON *item = first_of(reading, executions, "trials"); item; item = item->next)
            LIST_PUSH(arena, &trial.executions, read_execution(reading, item));
        expect(reading, trial.executions.count > 0, "trials");
        LIST_PUSH(arena, &arm.trials, trial);
    }
    if (json_get(object, "series"))
        arm.series = read_series_set(reading, object);
    LIST_PUSH(arena, &reading->evidence->arms, arm);
}

static void read_document(Reading *reading, Snapshot *snapshot, const cJSON *root)
{
    Arena *arena = &snapshot->shared.arena;
    reading->evidence->as_of = read_figure(reading, root, "as_of");
    Assignments defaults = settings_defaults(&reading->scratch);
    EACH_ELEMENT (item, reading, root, "settings") {
        Assignment setting = {read_text(reading, arena, item, "name"),
                              read_text(reading, arena, item, "value")};
        /* Anything else, such as a command, is never taken from a snapshot. */
        if (!settings_has(setting.name))
            continue;
        LIST_PUSH(arena, &snapshot->settings, setting);
        if (!assignments_contain(&defaults, &setting))
            strings_add(&reading->evidence->shared.arena, &reading->evidence->presets, "%s",
                        setting.name);
    }
    EACH_ELEMENT (item, reading, root, "marks") {
        Mark mark = {read_text(reading, arena, item, "treatment"),
                     read_text(reading, arena, item, "row"), cJSON_IsTrue(json_get(item, "seen")),
                     read_text(reading, arena, item, "note")};
        LIST_PUSH(arena, &snapshot->marks, mark);
    }
    EACH_ELEMENT (arm, reading, root, "arms")
        read_arm(reading, arm);
    expect(reading, reading->evidence->arms.count >= 2, "arms");
}

static int check_version(const cJSON *root, Error *error)
{
    const char *format = json_get_string(root, "format");
    double version = json_get_number(root, "version");
    if (!format || strcmp(format, SNAPSHOT_FORMAT) != 0)
        return error_set(error, ERROR_INPUT, "not an abscope snapshot");
    if (version > SNAPSHOT_VERSION)
        return error_set(error, ERROR_INPUT,
                         "this snapshot is version %g, and this abscope reads up to version %d; "
                         "a newer abscope is needed",
                         version, SNAPSHOT_VERSION);
    if (version != 1)
        return error_set(error, ERROR_INPUT, "damaged snapshot: \"version\" is missing or wrong");
    return 0;
}

static int fill(Snapshot *snapshot, const char *path, const char *text, size_t length, Error *error)
{
    Evidence *evidence = shared_new_held(snapshot, sizeof *evidence);
    if (!evidence)
        return error_no_memory(error);
    snapshot->evidence = evidence;
    strings_add(&evidence->shared.arena, &evidence->arguments, "%s", path);
    evidence->inputs = evidence->arguments;

    Reading reading = {.evidence = evidence, .place = "top level", .error = error};
    cJSON *root = NULL;
    size_t offset = 0;
    reading.failed =
        json_parse_packed(&root, &reading.scratch, text, length, &offset, true, error) < 0 ||
        check_version(root, error) < 0;
    if (!reading.failed)
        read_document(&reading, snapshot, root);
    if (reading.scratch.failed || evidence->shared.arena.failed || snapshot->shared.arena.failed)
        reading.failed = error_no_memory(error);
    cJSON_Delete(root);
    arena_free(&reading.scratch);
    return reading.failed ? -1 : 0;
}

int snapshot_parse(const Snapshot **out, const char *path, const char *text, size_t length,
                   Error *error)
{
    Snapshot *snapshot = SHARED_NEW(Snapshot);
    if (!snapshot)
        return error_no_memory(error);
    if (fill(snapshot, path, text, length, error) < 0) {
        shared_release(snapshot);
        return error_prefix(error, "%s", path);
    }
    *out = snapshot;
    return 0;
}

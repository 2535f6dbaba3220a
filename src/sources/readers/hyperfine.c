/* hyperfine's --export-json, versions 1 and 2. */
#include "base/text/text.h"
#include "sources/readers/reader.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define WALL_TIME "time_wall_clock"

/* One command's results. */
typedef struct HyperfineResult {
    Reading *reading;
    SeriesName name;
    Doubles exit_codes;
    size_t failed;   /* runs to leave out */
    bool has_rivals; /* other commands ran with the same parameters */
} HyperfineResult;

static bool claims(const cJSON *record)
{
    const cJSON *first = cJSON_GetArrayItem(json_get(record, "results"), 0);
    return json_get(first, "command") &&
           (json_get(first, "mean") || json_get(first, "times") || json_get(first, "measurements"));
}

/* Turns "make -j 4" back into "make -j {jobs}", so that it matches across the values of jobs. */
static const char *restore_placeholder(Arena *arena, const char *command, const char *key,
                                       const char *value)
{
    Buffer text = {0};
    size_t length = strlen(value);
    int (*continues)(int) = isdigit((unsigned char)*value) ? isdigit : isalnum;
    for (const char *at = command; *at;) {
        if (length && strncmp(at, value, length) == 0 && !continues((unsigned char)at[length]) &&
            (at == command || !continues((unsigned char)at[-1]))) {
            buffer_printf(&text, "{%s}", key);
            at += length;
        } else {
            buffer_putc(&text, *at++);
        }
    }
    return buffer_move_to(arena, &text);
}

static int name_command(HyperfineResult *command, const cJSON *result, Map *seen, Error *error)
{
    Reading *reading = command->reading;
    Arena *arena = reading->arena;
    const char *text = json_get_string(result, "name");
    if (!text && !(text = json_get_string(result, "command")))
        return error_set(error, ERROR_INPUT, "a result has no \"command\"");

    Buffer whole = {0};
    buffer_puts(&whole, text);
    /* Split by command, 'old {n}' and 'new {n}' make two arms, but 'sleep {n}' one for each n. */
    bool splits = reading_splits_on(reading, "command");
    const cJSON *parameters = json_get(result, "parameters");
    for (const cJSON *item = cJSON_IsObject(parameters) ? parameters->child : NULL; item;
         item = item->next) {
        const cJSON *value = cJSON_IsObject(item) ? json_get(item, "value") : item;
        if (!splits || command->has_rivals)
            name_set_json(&command->name, arena, item->string, value);
        if (cJSON_IsString(value) &&
            (splits ? command->has_rivals : reading_splits_on(reading, item->string)))
            text = restore_placeholder(arena, text, item->string, value->valuestring);
    }
    LIST_EACH (dimension, &command->name.dimensions)
        buffer_printf(&whole, "\n%s", dimension->value);

    /* The same command may be timed twice, each time after another --prepare. */
    size_t times = map_count(arena, seen, buffer_move_to(arena, &whole));
    name_set(&command->name, arena, "command",
             times > 1 ? arena_printf(arena, "%s #%zu", text, times) : text);
    return 0;
}

/*
 * A command that always gives one status may be meant to, so its runs are kept. The analysis looks
 * whether it does so in both arms. A run that a signal ended has no status.
 */
static int take_exit_codes(HyperfineResult *command, Error *error)
{
    const Doubles *codes = &command->exit_codes;
    double first_failure = 0;
    bool is_steady = true;
    LIST_EACH (code, codes) {
        if (*code != 0 && command->failed++ == 0)
            first_failure = *code;
        is_steady &= *code == codes->items[0];
    }
    if (command->failed == 0)
        return 0;
    Arena *arena = command->reading->arena;
    const char *how = "was ended by a signal";
    if (!isnan(first_failure))
        how = arena_printf(arena, "exited with status %s", number_exact(first_failure).text);
    if (is_steady) {
        command->failed = 0;
        return reading_add_failure(command->reading, &command->name, ENDING_STEADY,
                                   arena_printf(arena, "every run %s", how), error);
    }
    const char *text = arena_printf(arena, "%zu of %zu runs failed; the first %s", command->failed,
                                    codes->count, how);
    return reading_add_failure(command->reading, &command->name, ENDING_FAILED, text, error);
}

static int add_run(HyperfineResult *command, size_t run, double value, bool is_context,
                   Error *error)
{
    if (command->failed && run < command->exit_codes.count && command->exit_codes.items[run] != 0)
        return 0;
    Series *series = reading_series(command->reading, &command->name, error);
    if (!series)
        return -1;
    series->better = BETTER_LOWER;
    series->is_context = is_context;
    return reading_add_value(command->reading, series, value, error);
}

static int read_times(HyperfineResult *command, const cJSON *result, Error *error)
{
    Arena *arena = command->reading->arena;
    Doubles times;
    if (!json_numbers(&times, arena, json_get(result, "times")))
        return error_set(error, ERROR_INPUT, "a result's \"times\" must be a list of numbers");
    if (!json_numbers(&command->exit_codes, arena, json_get(result, "exit_codes")))
        command->exit_codes.count = 0;
    if (take_exit_codes(command, error))
        return -1;
    command->name.metric = "time";
    command->name.unit = "s";
    for (size_t run = 0; run < times.count; run++)
        if (add_run(command, run, times.items[run], false, error))
            return -1;
    return 0;
}

static int read_measurement(HyperfineResult *command, const cJSON *item, size_t run,
                            const char *primary, Error *error)
{
    const char *unit = json_get_string(item, "unit");
    command->name.metric = strcmp(item->string, WALL_TIME) == 0 ? "time" : item->string;
    command->name.unit = unit ? unit : "";
    if (strcmp(command->name.unit, "second") == 0)
        command->name.unit = "s";
    if (strcmp(command->name.unit, "byte") == 0)
        command->name.unit = "B";
    bool is_context = strcmp(item->string, primary ? primary : WALL_TIME) != 0;
    return add_run(command, run, json_get_number(item, "value"), is_context, error);
}

static int read_measurements(HyperfineResult *command, const cJSON *runs, const char *primary,
                             Error *error)
{
    const cJSON *run;
    cJSON_ArrayForEach (run, runs) {
        const cJSON *code = json_get(run, "exit_code");
        LIST_PUSH(command->reading->arena, &command->exit_codes, code ? json_number(code) : 0);
    }
    if (take_exit_codes(command, error))
        return -1;
    size_t index = 0;
    cJSON_ArrayForEach (run, runs) {
        for (const cJSON *item = cJSON_IsObject(run) ? run->child : NULL; item; item = item->next)
            if (json_get(item, "value") && read_measurement(command, item, index, primary, error))
                return -1;
        index++;
    }
    return 0;
}

static int read_record(Reading *reading, const cJSON *record, Error *error)
{
    const char *primary = json_get_string(record, "primary_metric");
    const cJSON *first = json_get(record, "results")->child;
    bool has_rivals =
        cJSON_Compare(json_get(first, "parameters"), json_get(first->next, "parameters"), true);
    Map seen = {0};
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(record, "results")) {
        HyperfineResult command = {.reading = reading, .has_rivals = has_rivals};
        const cJSON *runs = json_get(result, "measurements");
        if (name_command(&command, result, &seen, error) ||
            (runs ? read_measurements(&command, runs, primary, error)
                  : read_times(&command, result, error)))
            return -1;
    }
    return 0;
}

const Reader hyperfine_reader = {
    .markers = {"\"results\"", "\"command\""}, .claims_record = claims, .read_record = read_record};

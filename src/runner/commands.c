#include "runner/commands.h"

#include "base/json/writer.h"
#include "base/os/file.h"
#include "base/text/number.h"
#include "runner/folders.h"

typedef struct Costs {
    Doubles cpu;
    Doubles memory;
    Doubles wall;
} Costs;

static int run_command(Costs *costs, const Iteration *iteration, Side side, Error *error)
{
    Arena *arena = iteration->arena;
    const char *command = iteration->plan->sides[side].command;
    const char *folder;
    if (folders_resolve(&folder, arena, iteration->folders[side], error))
        return -1;
    const char *words[] = {"/bin/sh", "-c", command};
    const char *variables[] = {arena_printf(arena, "ABSCOPE_OUT=%s", folder),
                               arena_printf(arena, "ABSCOPE_SIDE=%s", side_letter(side)),
                               arena_printf(arena, "ABSCOPE_ITERATION=%zu", iteration->number)};
    Process process = {.arguments = {.items = words, .count = COUNT_OF(words)},
                       .environment = {.items = variables, .count = COUNT_OF(variables)},
                       .discard_output = true};
    const char *name = arena_printf(arena, "command %s (%s)", side_letter(side), command);
    ProcessResult result;
    if (iteration_execute(&result, iteration, process, name, error))
        return -1;
    LIST_PUSH(arena, &costs->cpu, result.cpu_seconds);
    LIST_PUSH(arena, &costs->memory, result.peak_bytes);
    LIST_PUSH(arena, &costs->wall, result.wall_seconds);
    return arena_check(arena, error);
}

static void write_metric(JsonWriter *writer, const char *name, const char *unit,
                         const Doubles *values, bool is_context)
{
    json_begin_object(writer, name);
    json_write_string(writer, "unit", unit);
    if (is_context)
        json_write_bool(writer, "context", true);
    json_write_doubles(writer, "values", values);
    json_end_object(writer);
}

static int save_costs(const Costs *costs, const char *path, Error *error)
{
    Buffer text = {0};
    JsonWriter writer = {.out = &text, .indented_levels = 2};
    json_begin_object(&writer, NULL);
    json_begin_object(&writer, "dimensions");
    json_write_string(&writer, "performance_test", "command");
    json_end_object(&writer);
    json_begin_object(&writer, "metrics");
    write_metric(&writer, "cpu_time", "Seconds", &costs->cpu, false);
    write_metric(&writer, "peak_memory", "Bytes", &costs->memory, false);
    write_metric(&writer, "wall_time", "Seconds", &costs->wall, true);
    json_end_object(&writer);
    json_end_object(&writer);
    int status = buffer_check(&text, error) ? -1 : file_write(path, text.data, text.length, error);
    buffer_free(&text);
    return status;
}

/* After every pair of runs, so that a later failure loses none. */
static int save_pair(const Costs *costs, Iteration *iteration, Error *error)
{
    for (Side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        const char *path =
            arena_printf(iteration->arena, "%s/metrics.json", iteration->folders[side]);
        if (save_costs(&costs[side], path, error))
            return -1;
        iteration->is_unfinished[side] = false;
    }
    iteration_say(iteration, "run %zu of %zu: A took %s of CPU, B %s", costs->cpu.count,
                  iteration->plan->runs, number_seconds(*LIST_LAST(&costs[SIDE_BASELINE].cpu)).text,
                  number_seconds(*LIST_LAST(&costs[SIDE_TREATMENT].cpu)).text);
    return 0;
}

/* Goes on from the first run of each side. */
static int measure(Costs *costs, Iteration *iteration, Error *error)
{
    iteration_say(iteration, "no results were found in $ABSCOPE_OUT, so the commands are measured");
    if (save_pair(costs, iteration, error))
        return -1;
    for (size_t step = SIDE_COUNT; step / SIDE_COUNT < iteration->plan->runs; step++) {
        Side side = iteration_side(iteration, step);
        if (run_command(&costs[side], iteration, side, error) ||
            (step % SIDE_COUNT && save_pair(costs, iteration, error)))
            return -1;
    }
    return 0;
}

int commands_collect(Iteration *iteration, Error *error)
{
    Costs costs[SIDE_COUNT] = {0};
    bool has_results[SIDE_COUNT] = {0};
    for (size_t step = 0; step < SIDE_COUNT; step++) {
        Side side = iteration_side(iteration, step);
        iteration_say(iteration, "running %s: %s", side_letter(side),
                      iteration->plan->sides[side].command);
        if (iteration_begin_side(iteration, side, error) ||
            run_command(&costs[side], iteration, side, error) ||
            iteration_has_results(&has_results[side], iteration, side, error))
            return -1;
        iteration->is_unfinished[side] = !has_results[side];
    }
    if (has_results[SIDE_BASELINE] != has_results[SIDE_TREATMENT]) {
        bool is_a = has_results[SIDE_BASELINE];
        return error_set(error, ERROR_INPUT,
                         "command %s left results in $ABSCOPE_OUT, but command %s left none",
                         is_a ? "A" : "B", is_a ? "B" : "A");
    }
    if (iteration->number > 0 && iteration->was_measured == has_results[SIDE_BASELINE])
        return error_set(error, ERROR_INPUT, "the commands left results in some iterations only");
    iteration->was_measured = !has_results[SIDE_BASELINE];
    return iteration->was_measured ? measure(costs, iteration, error) : 0;
}

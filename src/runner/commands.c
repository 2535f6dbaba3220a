#include "runner/commands.h"

#include "base/text/text.h"
#include "runner/folders.h"
#include "runner/timing/timing.h"

static int describe_side(Contender *command, Iteration *iteration, Side side, Error *error)
{
    Arena *arena = iteration->arena;
    const char *folder;
    if (iteration_begin_side(iteration, side, error) ||
        folders_resolve(&folder, arena, iteration->folders[side], error))
        return -1;
    *command = iteration->plan->timing.commands.items[side];
    command->name = arena_printf(arena, "command %s (%s)", folders_letter(side).text,
                                 text_hide_tokens(arena, command->text));
    command->folder = ".";
    command->results = iteration->folders[side];
    strings_add(arena, &command->environment, "ABSCOPE_OUT=%s", folder);
    strings_add(arena, &command->environment, "ABSCOPE_SIDE=%s", folders_letter(side).text);
    strings_add(arena, &command->environment, "ABSCOPE_ITERATION=%zu", iteration->number);
    return arena_check(arena, error);
}

static int check_faults(const Timing *timing, Error *error)
{
    LIST_EACH (entrant, &timing->roster.entrants)
        if (entrant->fault)
            return error_set(error, ERROR_INPUT, "%s %s", entrant->command->name, entrant->fault);
    return 0;
}

/* The first round shows whether the commands leave results of their own. */
static int probe(Timing *timing, Iteration *iteration, Error *error)
{
    for (size_t step = 0; step < SIDE_COUNT; step++)
        timing->roster.order.items[step] = iteration_side(iteration, step);
    iteration_say(iteration, "running %s and then %s",
                  timing->roster.entrants.items[iteration_side(iteration, 0)].command->name,
                  timing->roster.entrants.items[iteration_side(iteration, 1)].command->name);
    if (timing_first_round(timing, error))
        return -1;
    bool has_results[SIDE_COUNT] = {0};
    for (Side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        if (timing->roster.entrants.items[side].has_lap &&
            iteration_has_results(&has_results[side], iteration, side, error))
            return -1;
        iteration->is_unfinished[side] = !has_results[side];
    }
    if (check_faults(timing, error))
        return -1;
    if (has_results[SIDE_BASELINE] != has_results[SIDE_TREATMENT]) {
        bool is_a = has_results[SIDE_BASELINE];
        return error_set(error, ERROR_INPUT,
                         "command %s left results in $ABSCOPE_OUT, but command %s left none",
                         is_a ? "A" : "B", is_a ? "B" : "A");
    }
    if (iteration->number > 0 && iteration->was_measured == has_results[SIDE_BASELINE])
        return error_set(error, ERROR_INPUT, "the commands left results in some iterations only");
    iteration->was_measured = !has_results[SIDE_BASELINE];
    return 0;
}

static int measure(Timing *timing, Iteration *iteration, Error *error)
{
    iteration_say(iteration, "no results were found in $ABSCOPE_OUT, so the commands are measured");
    int status = timing_finish(timing, 0, error);
    for (Side side = SIDE_BASELINE; side < SIDE_COUNT; side++) {
        const Entrant *entrant = &timing->roster.entrants.items[side];
        iteration->is_unfinished[side] = timing->progress.rounds == 0;
        if (entrant->lap.has_strays)
            iteration_say(iteration, "%s left child processes running, whose cost is not measured",
                          entrant->command->name);
    }
    return status ? -1 : check_faults(timing, error);
}

int commands_collect(Iteration *iteration, Error *error)
{
    Contender commands[SIDE_COUNT];
    for (Side side = SIDE_BASELINE; side < SIDE_COUNT; side++)
        if (describe_side(&commands[side], iteration, side, error))
            return -1;
    TimingRequest request = iteration->plan->timing;
    request.commands = (Contenders){.items = commands, .count = SIDE_COUNT};
    Timing timing;
    int status = timing_init(&timing, &request, error);
    if (status == 0)
        status = probe(&timing, iteration, error);
    if (status == 0 && iteration->was_measured)
        status = measure(&timing, iteration, error);
    else
        timing_clean_up(&timing);
    timing_free(&timing);
    return status;
}

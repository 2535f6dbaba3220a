#include "runner/timing/round.h"

#include "base/limits.h"
#include "runner/folders.h"
#include "sources/files/files.h"

#include <stdlib.h>
#include <string.h>

/* From this status on, a shell says that a command could not be run or was killed. */
enum { SHELL_FAILURES = 126 };

/* In each block of as many rounds as there are commands, every one has every place once. */
static void choose_order(Roster *roster)
{
    size_t *order = roster->order.items;
    size_t count = roster->order.count;
    size_t first = order[0];
    memmove(order, order + 1, (count - 1) * sizeof *order);
    order[count - 1] = first;
    if (roster->turn++ % count != 0)
        return;
    for (size_t i = count - 1; i > 0; i--) {
        size_t other = (size_t)(erand48(roster->random) * (double)(i + 1));
        size_t moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static void fail(Roster *roster, Entrant *entrant, const Launcher *launcher, const char *what,
                 const char *fault)
{
    const char *sentence = arena_printf(&roster->arena, "%s %s", what, fault);
    entrant->fault = fault;
    if (launcher != &entrant->timed)
        entrant->fault = arena_printf(&roster->arena, "was not run, since %s", sentence);
    entrant->ledger.has_failed = true;
    if (roster->request->is_lenient)
        return;
    ledger_end(&entrant->ledger, ENDING_FAILED, launch_quote(launcher, sentence, &roster->arena));
    roster_say(roster, "%s: %s", entrant->command->name, sentence);
}

/* Notes the sentence with the last line that the launcher printed, and returns that note. */
static const char *note_last_words(Entrant *entrant, const Launcher *launcher, const char *sentence)
{
    Arena *arena = entrant->ledger.arena;
    const char *quote = launch_quote(launcher, sentence, arena);
    const char *line = arena_strndup(arena, quote, strcspn(quote, "\n"));
    LIST_PUSH(arena, &entrant->ledger.notes, line);
    return line;
}

static int run_alone(Roster *roster, Launcher *launcher, Launch launch, Error *error)
{
    launch.launchers = (Launchers){.items = &launcher, .count = 1};
    return launch_run(&launch, &roster->pad, error);
}

/* Runs a build or a preparation, if there is one. */
static int run_step(Roster *roster, Entrant *entrant, Launcher *step, const char *what,
                    double timeout, Error *error)
{
    if (step->arguments.count == 0 || entrant->ledger.has_failed)
        return 0;
    if (run_alone(roster, step, (Launch){.timeout = timeout}, error))
        return -1;
    const char *fault = launch_fault(step, 0, &roster->arena);
    if (fault)
        fail(roster, entrant, step, what, fault);
    return 0;
}

int round_build(Roster *roster, Error *error)
{
    LIST_EACH (entrant, &roster->entrants) {
        roster_say(roster, "building %s", entrant->command->name);
        if (run_step(roster, entrant, &entrant->build, "the build", 0, error))
            return -1;
    }
    return 0;
}

/* grep and diff are meant to end with a status, which all the commands then have in common. */
static void learn_usual_status(Roster *roster)
{
    const Launcher *first = &roster->entrants.items[0].timed;
    int status = launch_status(first);
    if (roster->request->parses || roster->request->is_lenient || status == 0 ||
        status >= SHELL_FAILURES)
        return;
    LIST_EACH (entrant, &roster->entrants)
        if (entrant->ledger.has_failed || launch_status(&entrant->timed) != status)
            return;
    roster->usual_status = status;
    const char *sentence =
        arena_printf(&roster->arena, "every command ends with status %d", status);
    roster_say(roster, "%s", note_last_words(roster->entrants.items, first, sentence));
}

static bool marks_failure(const Results *results)
{
    LIST_EACH (series, &results->series->series)
        if (series->failure)
            return true;
    return false;
}

/* The folder's name starts with a dot, so that its files are not read as further results. */
static int keep_output(Roster *roster, const Entrant *entrant, Error *error)
{
    const Buffer *output = &entrant->timed.printed[STREAM_OUTPUT];
    const char *folder = arena_printf(&roster->arena, "%s/.output", entrant->command->results);
    const char *path = arena_printf(&roster->arena, "%s/%zu.txt", folder, entrant->launches);
    if (folders_make(&roster->arena, folder, error))
        return -1;
    return file_write(path, buffer_text(output), output->length, error);
}

/* Returns what is wrong with the output, or NULL. */
static const char *parse_output(const Results **results, const Entrant *entrant, Arena *arena)
{
    const Buffer *output = &entrant->timed.printed[STREAM_OUTPUT];
    if (output->length > LIMIT_RESPONSE_BYTES)
        return arena_printf(arena, "printed more than the limit of %zu MiB",
                            LIMIT_RESPONSE_BYTES / MEBIBYTE);
    MemoryFile file = {"output", buffer_text(output), output->length};
    Error error;
    if (files_read_memory(results, &file, 1, &error))
        return arena_printf(arena, "printed no results that can be read (%s)", error.message);
    return (*results)->series ? NULL : "printed no benchmark results";
}

static void enter(const Roster *roster, Entrant *entrant)
{
    const TimingRequest *request = roster->request;
    if (entrant->results)
        ledger_add_results(&entrant->ledger, entrant->results->series);
    else
        ledger_add_lap(&entrant->ledger, &entrant->lap,
                       !request->is_together && !request->is_lenient);
}

static int judge_launch(Roster *roster, Entrant *entrant, Error *error)
{
    const Results *results = NULL;
    const char *fault = launch_fault(&entrant->timed, roster->usual_status, &roster->arena);
    bool harness_failed = false;
    entrant->launches++;
    if (roster->request->parses) {
        if (keep_output(roster, entrant, error))
            return -1;
        const char *problem = parse_output(&results, entrant, &roster->arena);
        harness_failed =
            !problem && results && !entrant->timed.has_timed_out && marks_failure(results);
        if (!fault)
            fault = problem;
    }
    if (fault && !harness_failed) {
        shared_release(results);
        fail(roster, entrant, &entrant->timed, "the command", fault);
        return 0;
    }
    shared_release(entrant->results);
    entrant->results = results;
    entrant->lap = entrant->timed.lap;
    entrant->has_lap = true;
    /* The harness says best which of its benchmarks failed, and why. */
    if (harness_failed) {
        enter(roster, entrant);
        roster_say(roster, "%s: its harness reports a failure", entrant->command->name);
    }
    return 0;
}

static int launch_all(Roster *roster, RoundKind kind, Error *error)
{
    const TimingRequest *request = roster->request;
    bool is_together = request->is_together && kind == ROUND_MEASURED;
    roster->together.count = 0;
    LIST_EACH (index, &roster->order) {
        Entrant *entrant = &roster->entrants.items[*index];
        if (run_step(roster, entrant, &entrant->prepare, "--prepare", request->timeout, error))
            return -1;
        if (entrant->ledger.has_failed)
            continue;
        Launch alone = {.timeout = request->timeout,
                        .demand = request->is_together ? &entrant->demand : NULL};
        if (is_together)
            LIST_PUSH(&roster->arena, &roster->together, &entrant->timed);
        else if (run_alone(roster, &entrant->timed, alone, error))
            return -1;
        /* A lenient run ends at its first failure, without a wait for the other command. */
        if (request->is_lenient && judge_launch(roster, entrant, error))
            return -1;
        if (request->is_lenient && entrant->ledger.has_failed)
            return 0;
    }
    if (roster->together.count == 0)
        return arena_check(&roster->arena, error);
    Launch all = {.launchers = roster->together, .shares_core = true, .timeout = request->timeout};
    return launch_run(&all, &roster->pad, error);
}

int round_run(Roster *roster, RoundKind kind, Error *error)
{
    if (kind == ROUND_MEASURED && !roster->is_probing)
        choose_order(roster);
    if (launch_all(roster, kind, error))
        return -1;
    if (roster->entrants.items[0].launches == 0)
        learn_usual_status(roster);
    LIST_EACH (entrant, &roster->entrants)
        if (!roster->request->is_lenient && !entrant->ledger.has_failed &&
            judge_launch(roster, entrant, error))
            return -1;
    if (!roster_can_go_on(roster))
        return arena_check(&roster->arena, error);
    LIST_EACH (entrant, &roster->entrants) {
        if (entrant->ledger.has_failed)
            continue;
        if (kind == ROUND_MEASURED)
            enter(roster, entrant);
        Doubles shared = ledger_values(&entrant->ledger, COST_CPU);
        if (kind == ROUND_CONTROL && shared.count > 0)
            LIST_PUSH(&roster->arena, &entrant->controls,
                      (Control){entrant->lap, *LIST_LAST(&shared)});
    }
    return arena_check(&roster->arena, error);
}

void round_salvage(Roster *roster)
{
    LIST_EACH (entrant, &roster->entrants) {
        if (entrant->ledger.series.count > 0 || !entrant->has_lap)
            continue;
        enter(roster, entrant);
        LIST_PUSH(
            &roster->arena, &entrant->ledger.notes,
            "no round was completed, so these figures are of a launch that may have been cold");
    }
}

int round_clean_up(Roster *roster, Error *error)
{
    LIST_EACH (entrant, &roster->entrants) {
        if (entrant->cleanup.arguments.count == 0)
            continue;
        if (run_alone(roster, &entrant->cleanup, (Launch){.must_be_done = true}, error))
            return -1;
        const char *fault = launch_fault(&entrant->cleanup, 0, &roster->arena);
        if (fault)
            note_last_words(entrant, &entrant->cleanup,
                            arena_printf(&roster->arena, "--cleanup %s", fault));
    }
    return 0;
}

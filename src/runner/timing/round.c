#include "runner/timing/round.h"

#include "base/limits.h"
#include "runner/folders.h"
#include "sources/files/files.h"

#include <stdlib.h>
#include <string.h>

/* From this status on, a shell says that a command could not be run or was killed. */
enum { SHELL_FAILURES = 126 };

/* In each block of as many rounds as there are commands, every one has every place once. */
static void choose_order(Lineup *lineup)
{
    size_t *order = lineup->order.items;
    size_t count = lineup->order.count;
    size_t first = order[0];
    memmove(order, order + 1, (count - 1) * sizeof *order);
    order[count - 1] = first;
    if (lineup->turn++ % count != 0)
        return;
    for (size_t i = count - 1; i > 0; i--) {
        size_t other = (size_t)(erand48(lineup->random) * (double)(i + 1));
        size_t moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

static void fail(Lineup *lineup, Entrant *entrant, const Launcher *launcher, const char *what,
                 const char *fault)
{
    const char *sentence = arena_printf(&lineup->arena, "%s %s", what, fault);
    entrant->fault = fault;
    if (launcher != &entrant->timed)
        entrant->fault = arena_printf(&lineup->arena, "was not run, since %s", sentence);
    entrant->ledger.has_failed = true;
    if (lineup->request->is_lenient)
        return;
    ledger_end(&entrant->ledger, ENDING_FAILED, launch_quote(launcher, sentence, &lineup->arena));
    lineup_say(lineup, "%s: %s", entrant->command->name, sentence);
}

static int run_alone(Lineup *lineup, Launcher *launcher, Launch launch, Error *error)
{
    launch.launchers = (Launchers){.items = &launcher, .count = 1};
    return launch_run(&launch, &lineup->pad, error);
}

/* Runs a build or a preparation, if there is one. */
static int run_step(Lineup *lineup, Entrant *entrant, Launcher *step, const char *what,
                    double timeout, Error *error)
{
    if (step->arguments.count == 0 || entrant->ledger.has_failed)
        return 0;
    if (run_alone(lineup, step, (Launch){.timeout = timeout}, error))
        return -1;
    const char *fault = launch_fault(step, 0, &lineup->arena);
    if (fault)
        fail(lineup, entrant, step, what, fault);
    return 0;
}

int round_build(Lineup *lineup, Error *error)
{
    LIST_EACH (entrant, &lineup->entrants) {
        lineup_say(lineup, "building %s", entrant->command->name);
        if (run_step(lineup, entrant, &entrant->build, "the build", 0, error))
            return -1;
    }
    return 0;
}

/* grep and diff are meant to end with a status, which all the commands then have in common. */
static void learn_usual_status(Lineup *lineup)
{
    const Launcher *first = &lineup->entrants.items[0].timed;
    int status = launch_status(first);
    if (lineup->request->parses || lineup->request->is_lenient || status == 0 ||
        status >= SHELL_FAILURES)
        return;
    LIST_EACH (entrant, &lineup->entrants)
        if (entrant->ledger.has_failed || launch_status(&entrant->timed) != status)
            return;
    lineup->usual_status = status;
    const char *sentence =
        arena_printf(&lineup->arena, "every command ends with status %d", status);
    const char *quote = launch_quote(first, sentence, &lineup->arena);
    const char *line = arena_strndup(&lineup->arena, quote, strcspn(quote, "\n"));
    LIST_PUSH(&lineup->arena, &lineup->entrants.items[0].ledger.notes, line);
    lineup_say(lineup, "%s", line);
}

static bool marks_failure(const Results *results)
{
    LIST_EACH (series, &results->series->series)
        if (series->failure)
            return true;
    return false;
}

/* The folder's name starts with a dot, so that its files are not read as further results. */
static int keep_output(Lineup *lineup, const Entrant *entrant, Error *error)
{
    const Buffer *output = &entrant->timed.printed[STREAM_OUTPUT];
    const char *folder = arena_printf(&lineup->arena, "%s/.output", entrant->command->results);
    const char *path = arena_printf(&lineup->arena, "%s/%zu.txt", folder, entrant->launches);
    if (folders_make(&lineup->arena, folder, error))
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

static void enter(const Lineup *lineup, Entrant *entrant)
{
    const TimingRequest *request = lineup->request;
    if (request->parses)
        ledger_add_results(&entrant->ledger, entrant->results->series);
    else
        ledger_add_lap(&entrant->ledger, &entrant->lap,
                       !request->is_together && !request->is_lenient);
}

static int judge_launch(Lineup *lineup, Entrant *entrant, Error *error)
{
    const Results *results = NULL;
    const char *fault = launch_fault(&entrant->timed, lineup->usual_status, &lineup->arena);
    bool harness_failed = false;
    entrant->launches++;
    if (lineup->request->parses) {
        if (keep_output(lineup, entrant, error))
            return -1;
        const char *problem = parse_output(&results, entrant, &lineup->arena);
        harness_failed = !problem && !entrant->timed.has_timed_out && marks_failure(results);
        if (!fault)
            fault = problem;
    }
    if (fault && !harness_failed) {
        shared_release(results);
        fail(lineup, entrant, &entrant->timed, "the command", fault);
        return 0;
    }
    shared_release(entrant->results);
    entrant->results = results;
    entrant->lap = entrant->timed.lap;
    entrant->has_lap = true;
    /* The harness says best which of its benchmarks failed, and why. */
    if (harness_failed) {
        enter(lineup, entrant);
        lineup_say(lineup, "%s: its harness reports a failure", entrant->command->name);
    }
    return 0;
}

static int launch_all(Lineup *lineup, RoundKind kind, Error *error)
{
    const TimingRequest *request = lineup->request;
    bool is_together = request->is_together && kind == ROUND_MEASURED;
    lineup->together.count = 0;
    LIST_EACH (index, &lineup->order) {
        Entrant *entrant = &lineup->entrants.items[*index];
        if (run_step(lineup, entrant, &entrant->prepare, "--prepare", request->timeout, error))
            return -1;
        if (entrant->ledger.has_failed)
            continue;
        Launch alone = {.timeout = request->timeout,
                        .demand = request->is_together ? &entrant->demand : NULL};
        if (is_together)
            LIST_PUSH(&lineup->arena, &lineup->together, &entrant->timed);
        else if (run_alone(lineup, &entrant->timed, alone, error))
            return -1;
        /* A lenient run ends at its first failure, without a wait for the other command. */
        if (request->is_lenient && judge_launch(lineup, entrant, error))
            return -1;
        if (request->is_lenient && entrant->ledger.has_failed)
            return 0;
    }
    if (lineup->together.count == 0)
        return arena_check(&lineup->arena, error);
    Launch all = {.launchers = lineup->together, .shares_core = true, .timeout = request->timeout};
    return launch_run(&all, &lineup->pad, error);
}

int round_run(Lineup *lineup, RoundKind kind, Error *error)
{
    if (kind == ROUND_MEASURED && !lineup->is_probing)
        choose_order(lineup);
    if (launch_all(lineup, kind, error))
        return -1;
    if (lineup->entrants.items[0].launches == 0)
        learn_usual_status(lineup);
    LIST_EACH (entrant, &lineup->entrants)
        if (!lineup->request->is_lenient && !entrant->ledger.has_failed &&
            judge_launch(lineup, entrant, error))
            return -1;
    if (!lineup_can_go_on(lineup))
        return arena_check(&lineup->arena, error);
    LIST_EACH (entrant, &lineup->entrants) {
        if (entrant->ledger.has_failed)
            continue;
        if (kind == ROUND_MEASURED)
            enter(lineup, entrant);
        else
            LIST_PUSH(&lineup->arena, &entrant->cpu_apart, entrant->lap.costs[COST_CPU]);
    }
    return arena_check(&lineup->arena, error);
}

void round_salvage(Lineup *lineup)
{
    LIST_EACH (entrant, &lineup->entrants) {
        if (entrant->ledger.series.count > 0 || !entrant->has_lap)
            continue;
        enter(lineup, entrant);
        LIST_PUSH(
            &lineup->arena, &entrant->ledger.notes,
            "no round was completed, so these figures are of a launch that may have been cold");
    }
}

int round_clean_up(Lineup *lineup, Error *error)
{
    LIST_EACH (entrant, &lineup->entrants) {
        if (entrant->cleanup.arguments.count == 0)
            continue;
        if (run_alone(lineup, &entrant->cleanup, (Launch){.must_be_done = true}, error))
            return -1;
        const char *fault = launch_fault(&entrant->cleanup, 0, &lineup->arena);
        if (!fault)
            continue;
        const char *sentence = arena_printf(&lineup->arena, "--cleanup %s", fault);
        const char *quote = launch_quote(&entrant->cleanup, sentence, &lineup->arena);
        strings_add(&lineup->arena, &entrant->ledger.notes, "%.*s", (int)strcspn(quote, "\n"),
                    quote);
    }
    return 0;
}

#include "runner/timing/roster.h"

#include "base/text/shell.h"
#include "base/text/text.h"

#include <string.h>
#include <sys/random.h>

static int choose_words(Strings *words, Arena *arena, const char *text, const char *shell,
                        Error *error)
{
    if (strcmp(shell, "none") == 0) {
        if (shell_split(words, arena, text, error))
            return error_prefix(error, "%s", text);
        return words->count > 0 ? 0 : error_set(error, ERROR_USAGE, "a command is empty");
    }
    if (shell_split(words, arena, shell, error))
        return error_prefix(error, "--shell");
    if (words->count == 0)
        return error_set(error, ERROR_USAGE, "--shell needs a shell, or none");
    LIST_PUSH(arena, words, "-c");
    LIST_PUSH(arena, words, text);
    return 0;
}

/* When one command needs a shell, all get it, so that its cost is no difference between them. */
static const char *choose_shell(const TimingRequest *request)
{
    if (request->shell)
        return request->shell;
    LIST_EACH (command, &request->commands)
        if (request->is_lenient || shell_is_needed(command->text))
            return "/bin/sh";
    return "none";
}

static int add_launcher(Launcher *launcher, Roster *roster, const Contender *command,
                        const char *text, const char *shell, Error *error)
{
    *launcher = (Launcher){.name = text,
                           .environment = command->environment,
                           .folder = command->folder,
                           .allows_strays = true};
    if (!text)
        return 0;
    LIST_PUSH(&roster->arena, &roster->pad.all, launcher);
    return choose_words(&launcher->arguments, &roster->arena, text, shell, error);
}

static int add_entrant(Roster *roster, const Contender *command, const Pairing *pairing,
                       Error *error)
{
    const TimingRequest *request = roster->request;
    LIST_PUSH(&roster->arena, &roster->order, roster->entrants.count);
    Entrant *entrant = &roster->entrants.items[roster->entrants.count++];
    *entrant = (Entrant){.command = command,
                         .ledger = {.arena = &roster->arena,
                                    .command = text_hide_tokens(&roster->arena, command->text),
                                    .is_of_harness = request->parses,
                                    .pairing = *pairing}};
    strings_add_all(&roster->arena, &entrant->ledger.notes, &command->notes);
    const char *shell = request->shell ? request->shell : "/bin/sh";
    if (add_launcher(&entrant->timed, roster, command, command->text, choose_shell(request),
                     error) ||
        add_launcher(&entrant->prepare, roster, command, command->prepare, shell, error) ||
        add_launcher(&entrant->build, roster, command, request->build, shell, error) ||
        add_launcher(&entrant->cleanup, roster, command, request->cleanup, shell, error))
        return -1;
    entrant->timed.name = command->name;
    entrant->timed.allows_strays = request->is_lenient;
    if (request->parses)
        entrant->timed.capture = CAPTURE_OUTPUT;
    if (request->is_lenient)
        entrant->timed.capture = CAPTURE_NONE;
    return 0;
}

int roster_init(Roster *roster, const TimingRequest *request, Error *error)
{
    *roster =
        (Roster){.request = request, .pad = {.arena = &roster->arena, .cancel = request->cancel}};
    unsigned long long id;
    /* Not from --seed: the same order in every run would keep whatever bias it happens to have. */
    if (getentropy(&id, sizeof id) || getentropy(roster->random, sizeof roster->random))
        return error_system(error, "cannot draw the order of the commands");
    Pairing pairing = {.id = arena_printf(&roster->arena, "%016llx", id),
                       .treatments = request->commands.count - 1,
                       .is_sequential = true};
    if (!LIST_RESERVE(&roster->arena, &roster->entrants, request->commands.count))
        return error_no_memory(error);
    LIST_EACH (command, &request->commands)
        if (add_entrant(roster, command, &pairing, error))
            return -1;
    return arena_check(&roster->arena, error);
}

void roster_free(Roster *roster)
{
    LIST_EACH (launcher, &roster->pad.all)
        launcher_close(*launcher);
    LIST_EACH (entrant, &roster->entrants)
        shared_release(entrant->results);
    arena_free(&roster->arena);
}

bool roster_can_go_on(const Roster *roster)
{
    size_t left = 0;
    LIST_EACH (entrant, &roster->entrants)
        left += !entrant->ledger.has_failed;
    return left >= 2 && !roster->entrants.items[0].ledger.has_failed;
}

int roster_save(const Roster *roster, Error *error)
{
    LIST_EACH (entrant, &roster->entrants)
        if (entrant->ledger.series.count > 0 &&
            ledger_save(&entrant->ledger, entrant->command->results, error))
            return -1;
    return 0;
}

static int fill_evidence(Evidence *evidence, const Roster *roster, Error *error)
{
    Arena *arena = &evidence->shared.arena;
    LIST_EACH (entrant, &roster->entrants) {
        SeriesSet *set = shared_new_held(evidence, sizeof *set);
        if (!set)
            return error_no_memory(error);
        if (ledger_fill(set, &entrant->ledger, error))
            return -1;
        const char *name = arena_strdup(arena, entrant->command->name);
        LIST_PUSH(arena, &evidence->arms, (Arm){.name = name, .spec = name, .series = set});
    }
    return arena_check(arena, error);
}

int roster_compare(const Comparison **out, const Roster *roster, Error *error)
{
    Evidence *evidence = SHARED_NEW(Evidence);
    if (!evidence)
        return error_no_memory(error);
    bool failed = fill_evidence(evidence, roster, error) ||
                  comparison_new(out, evidence, roster->request->settings,
                                 &(CompareOptions){.threads = 1}, error);
    shared_release(evidence);
    return failed ? -1 : 0;
}

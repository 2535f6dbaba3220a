#include "runner/contest.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "model/arm_syntax.h"
#include "runner/folders.h"
#include "runner/revisions.h"
#include "runner/timing/timing.h"

#include <string.h>
#include <unistd.h>

/* The folder of results is often inside a repository, where it is to be no change of the user's. */
static int make_results(const char *results, Arena *arena, Error *error)
{
    if (file_exists(results))
        return 0;
    if (folders_make(arena, results, error))
        return -1;
    return file_write(arena_printf(arena, "%s/.gitignore", results), "*\n", 2, error);
}

static void name_commands(Contest *contest, Arena *arena)
{
    Strings taken = {0};
    for (size_t i = 0; i < contest->timing.commands.count; i++) {
        Contender *command = &contest->timing.commands.items[i];
        const char *name = command->name;
        if (!name && contest->revisions.count > 0)
            name = contest->revisions.items[i];
        if (!name)
            name = text_hide_tokens(arena, command->text);
        if (!command->name && strcmp(name, WORKING_TREE) == 0)
            name = "working tree";
        command->name = name;
        for (size_t number = 2; strings_contain(&taken, command->name); number++)
            command->name = arena_printf(arena, "%s (%zu)", name, number);
        LIST_PUSH(arena, &taken, command->name);
    }
}

static int place_command(Contender *command, size_t index, const Contest *contest,
                         const Revisions *revisions, Arena *arena, Error *error)
{
    ShortText letter = folders_letter(index);
    command->results = arena_printf(arena, "%s/%s/0", contest->results, letter.text);
    command->folder = ".";
    strings_add(arena, &command->environment, "ABSCOPE_SIDE=%s", letter.text);
    if (revisions->all.count > 0) {
        const Revision *revision = &revisions->all.items[index];
        bool is_changed = strcmp(revision->name, WORKING_TREE) == 0;
        command->folder = revision->folder;
        strings_add(arena, &command->notes, "%s is commit %.12s%s", command->name, revision->commit,
                    is_changed ? " with what was not committed" : "");
        strings_add(arena, &command->environment, "PWD=%s", revision->folder);
    }
    return folders_make(arena, command->results, error);
}

static int measure(Contest *contest, Revisions *revisions, Arena *arena, Error *error)
{
    const TimingObserver *observer = &contest->timing.observer;
    if (revisions->all.count > 0) {
        observer_say(observer, "making a worktree of each revision");
        if (revisions_check_out(revisions, error))
            return -1;
    }
    Contenders *commands = &contest->timing.commands;
    if (folders_set_run_aside(observer, arena, contest->results, commands->count, error))
        return -1;
    for (size_t i = 0; i < commands->count; i++)
        if (place_command(&commands->items[i], i, contest, revisions, arena, error))
            return -1;
    Strings pitfalls = revisions_find_pitfalls(revisions, commands->items->text);
    LIST_EACH (pitfall, &pitfalls) {
        observer_say(observer, "%s", *pitfall);
        LIST_PUSH(arena, &commands->items->notes, *pitfall);
    }
    return timing_run(&contest->timing, error);
}

static int measure_and_tidy(Contest *contest, Revisions *revisions, Arena *arena, Error *error)
{
    /* It counts as a child, so that even a second Ctrl-C lets it save and remove its worktrees. */
    Shutdown *shutdown = contest->timing.cancel ? contest->timing.cancel->shutdown : NULL;
    if (shutdown)
        shutdown->children++;
    int status = measure(contest, revisions, arena, error);
    Error untidy;
    if (revisions_remove(revisions, &untidy))
        observer_say(&contest->timing.observer, "%s", untidy.message);
    if (shutdown)
        shutdown->children--;
    return status;
}

static void name_arms(Strings *arms, Arena *arena, const Contest *contest)
{
    LIST_EACH (command, &contest->timing.commands) {
        Buffer arm = {0};
        arm_quote(&arm, command->name);
        buffer_putc(&arm, '=');
        arm_quote(&arm, command->results);
        LIST_PUSH(arena, arms, buffer_move_to(arena, &arm));
    }
}

int contest_run(Strings *arms, Arena *arena, Contest *contest, Error *error)
{
    Revisions revisions = {.arena = arena, .cancel = contest->timing.cancel};
    int lock = -1;
    name_commands(contest, arena);
    bool failed =
        arena_check(arena, error) || timing_check(&contest->timing, error) ||
        (contest->revisions.count > 0 &&
         revisions_resolve(&revisions, &contest->revisions, error)) ||
        make_results(contest->results, arena, error) ||
        folders_lock(&lock, contest->results, false, "name another folder with --results", error) ||
        measure_and_tidy(contest, &revisions, arena, error);
    if (lock >= 0)
        close(lock);
    if (failed)
        return -1;
    name_arms(arms, arena, contest);
    return arena_check(arena, error);
}

#include "runner/revisions.h"

#include "base/os/file.h"
#include "base/os/process.h"
#include "runner/folders.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})
/* Inside a hook, git's variables would turn a command in a worktree against the user's tree. */
#define WITHOUT_GIT_VARIABLES "env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"
#define GIT(...) WORDS(WITHOUT_GIT_VARIABLES, "git", "-c", "core.hooksPath=/dev/null", __VA_ARGS__)

/* Gives the first line of the output. A failure's message is the last line of the errors. */
static int run(const char **line, const Revisions *revisions, const char **words, Error *error)
{
    Arena *arena = revisions->arena;
    Buffer output = {0}, errors = {0};
    Process process = {
        .name = "git", .output = &output, .errors = &errors, .cancel = revisions->cancel};
    for (; *words; words++)
        LIST_PUSH(arena, &process.arguments, *words);
    ProcessResult result;
    int status = arena_check(arena, error) ? -1 : process_run(&result, &process, error);
    const char *text = buffer_move_to(arena, &output);
    const char *cause = buffer_move_to(arena, &errors);
    if (line)
        *line = arena_strndup(arena, text, strcspn(text, "\n"));
    if (status || result.status == 0)
        return status;
    if (strstr(cause, "fatal: "))
        cause = strstr(cause, "fatal: ") + strlen("fatal: ");
    return error_set(error, ERROR_INPUT, "%.*s", (int)strcspn(cause, "\n"), cause);
}

static bool is_working_tree(const Revision *revision)
{
    return strcmp(revision->name, WORKING_TREE) == 0;
}

int revisions_resolve(Revisions *revisions, const Strings *names, Error *error)
{
    Arena *arena = revisions->arena;
    if (run(&revisions->top, revisions, GIT("rev-parse", "--show-toplevel"), error))
        return error_prefix(error, "--revisions");
    LIST_EACH (name, names) {
        Revision revision = {.name = *name};
        const char *wanted =
            arena_printf(arena, "%s^{commit}", is_working_tree(&revision) ? "HEAD" : *name);
        if (run(&revision.commit, revisions,
                GIT("rev-parse", "--verify", "--quiet", "--end-of-options", wanted), error)) {
            if (error->kind != ERROR_INPUT)
                return -1;
            return error_set(error, ERROR_USAGE,
                             "--revisions: this repository has no revision '%s'; " WORKING_TREE
                             " is the working tree, with its uncommitted changes",
                             *name);
        }
        LIST_PUSH(arena, &revisions->all, revision);
    }
    return arena_check(arena, error);
}

/* Stages everything that git does not ignore in a copy of the index, and checks that out. */
static int add_uncommitted(const Revisions *revisions, const Revision *revision, Error *error)
{
    const char *copy = arena_printf(revisions->arena, "%s/index", revisions->scratch);
    const char *use_copy = arena_printf(revisions->arena, "GIT_INDEX_FILE=%s", copy);
    const char *index, *tree;
    bool failed =
        run(&index, revisions, GIT("rev-parse", "--git-path", "index"), error) ||
        /* By the index's own time, git knows which of its entries not to trust. */
        run(NULL, revisions, WORDS("cp", "-p", "--", index, copy), error) ||
        run(NULL, revisions, WORDS(WITHOUT_GIT_VARIABLES, use_copy, "git", "add", "--all"),
            error) ||
        run(&tree, revisions, WORDS(WITHOUT_GIT_VARIABLES, use_copy, "git", "write-tree"), error) ||
        run(NULL, revisions, GIT("-C", revision->root, "read-tree", "--reset", "-u", tree), error);
    unlink(copy);
    return failed ? -1 : 0;
}

static int make_scratch(Revisions *revisions, Error *error)
{
    const char *parent = getenv("TMPDIR");
    if (folders_resolve(&parent, revisions->arena, parent && *parent ? parent : "/tmp", error))
        return -1;
    char *path = (char *)arena_printf(revisions->arena, "%s/abscope-XXXXXX", parent);
    if (arena_check(revisions->arena, error))
        return -1;
    revisions->scratch = mkdtemp(path);
    return revisions->scratch ? 0 : error_system(error, "cannot make a folder in %s", parent);
}

int revisions_check_out(Revisions *revisions, Error *error)
{
    Arena *arena = revisions->arena;
    const char *prefix;
    if (run(&prefix, revisions, GIT("rev-parse", "--show-prefix"), error) ||
        make_scratch(revisions, error))
        return -1;
    for (size_t i = 0; i < revisions->all.count; i++) {
        Revision *revision = &revisions->all.items[i];
        /* Paths of one length, since even that can change how fast a program is. */
        revision->root = arena_printf(arena, "%s/%s", revisions->scratch, folders_letter(i).text);
        revision->folder = revision->root;
        if (*prefix)
            revision->folder =
                arena_printf(arena, "%s/%.*s", revision->root, (int)strlen(prefix) - 1, prefix);
        if (run(NULL, revisions,
                GIT("worktree", "add", "--quiet", "--detach", revision->root, revision->commit),
                error) ||
            (is_working_tree(revision) && add_uncommitted(revisions, revision, error)))
            return error_prefix(error, "cannot check out %s", revision->name);
        if (!file_is_folder(revision->folder))
            return error_set(error, ERROR_USAGE,
                             "%s has no folder %s; run abscope in a folder that it has",
                             revision->name, prefix);
    }
    return 0;
}

Strings revisions_find_pitfalls(const Revisions *revisions, const char *command)
{
    Arena *arena = revisions->arena;
    Strings pitfalls = {0};
    const Revision *first = revisions->all.items;
    LIST_EACH (revision, &revisions->all) {
        if (revision != first && strcmp(revision->commit, first->commit) == 0 &&
            !is_working_tree(revision) && !is_working_tree(first))
            strings_add(arena, &pitfalls,
                        "%s and %s are the same commit; name " WORKING_TREE
                        " for the working tree, with its uncommitted changes",
                        first->name, revision->name);
        if (file_exists(arena_printf(arena, "%s/.gitmodules", revision->root)))
            strings_add(arena, &pitfalls,
                        "submodules are empty in a worktree, unless --build begins with git "
                        "submodule update --init");
    }
    if (first && strstr(command, arena_printf(arena, "%s/", revisions->top)))
        strings_add(arena, &pitfalls,
                    "the command names a path in %s, which is the same file for every revision; a "
                    "relative path leads to each revision's own",
                    revisions->top);
    return pitfalls;
}

int revisions_remove(Revisions *revisions, Error *error)
{
    int status = 0;
    revisions->cancel = NULL;
    LIST_EACH (revision, &revisions->all) {
        if (!revision->root || !file_exists(revision->root))
            continue;
        /* Some builds, such as Go's, leave folders that cannot be written. */
        run(NULL, revisions, WORDS("chmod", "-R", "u+rwX", revision->root), &(Error){0});
        if (run(NULL, revisions, GIT("worktree", "remove", "--force", "--force", revision->root),
                error))
            status = error_prefix(error, "cannot remove the worktree %s", revision->root);
    }
    if (status == 0 && revisions->scratch)
        return run(NULL, revisions, WORDS("rm", "-rf", revisions->scratch), error);
    return status;
}

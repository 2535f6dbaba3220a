#include "loader/draft.h"

#include "loader/lookup.h"
#include "loader/reads.h"
#include "loader/sources.h"

#include "base/os/file.h"
#include "base/text/text.h"
#include "loader/repeats.h"
#include "model/job_list.h"
#include "sources/demo/demo.h"
#include "sources/files/files.h"
#include "sources/files/mounts.h"
#include "sources/finelog/finelog.h"

#include <math.h>
#include <string.h>

typedef struct Drafting {
    Draft *draft;
    Evidence *evidence;
    Arena *arena;
    Loader *loader;
    Map taken; /* by id: the last trial that has it */
    Repeats repeats;
    bool has_several_parts;
    size_t trial; /* its place in the arm's text */
    Error *error;
} Drafting;

bool draft_is_path(const char *text)
{
    return strcmp(text, "-") == 0 || files_is_in_archive(text) || files_names_part(text) ||
           (file_exists(text) && strcmp(text, DEMO_SOURCE) != 0);
}

static bool is_lookup(const char *part)
{
    return text_starts_with(part, "job:") || text_starts_with(part, "log:");
}

/* Whatever follows an archive's name could lie inside it, but for another such path. */
static bool joins_archived_paths(const char *text)
{
    for (const char *mark = text; !file_exists(text) && (mark = strpbrk(mark, "+,")); mark++)
        if (draft_is_path(mark + 1))
            return true;
    return false;
}

/* Also keeps `log:a=b.txt` in one piece. */
static bool is_whole(const char *text, void *payload)
{
    (void)payload;
    if (files_names_part(text) || joins_archived_paths(text))
        return false;
    return draft_is_path(text) || (text_starts_with(text, "log:") && file_exists(text + 4));
}

static void add_execution(Drafting *drafting, Trial *trial, const Execution *execution)
{
    size_t trial_index = drafting->draft->arm.trials.count;
    if (map_get(&drafting->taken, execution->id) == trial_index ||
        !shared_hold(drafting->evidence, execution))
        return;
    map_put(drafting->arena, &drafting->taken, execution->id, trial_index);
    LIST_PUSH(drafting->arena, &trial->executions, execution);
}

typedef struct Ranked {
    const Execution *execution;
    double started;
    size_t listed_as;
} Ranked;

static int compare_oldest_first(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    if (a->started != b->started)
        return compare_figures(a->started, b->started);
    return a->listed_as < b->listed_as ? -1 : 1;
}

/* An execution without a time stays where it is, and none passes it. */
static void order_by_start(Arena *arena, Executions *executions)
{
    Ranked *ranked = ARENA_NEW(arena, Ranked, executions->count + 1);
    if (!ranked)
        return;
    size_t first = 0;
    for (size_t i = 0; i < executions->count; i++) {
        ranked[i] = (Ranked){executions->items[i], executions->items[i]->started, i};
        if (isnan(ranked[i].started)) {
            list_sort(ranked + first, i - first, sizeof *ranked, compare_oldest_first);
            first = i + 1;
        }
    }
    list_sort(ranked + first, executions->count - first, sizeof *ranked, compare_oldest_first);
    for (size_t i = 0; i < executions->count; i++)
        executions->items[i] = ranked[i].execution;
}

static void end_trial(Drafting *drafting, Trial *trial)
{
    order_by_start(drafting->arena, &trial->executions);
    if (trial->executions.count > 0)
        LIST_PUSH(drafting->arena, &drafting->draft->arm.trials, *trial);
    *trial = (Trial){0};
}

static int add_results(Drafting *drafting, Trial *trial, const Results *results, const char *name)
{
    Draft *draft = drafting->draft;
    Error *error = drafting->error;
    int repeat = 0;
    if (drafting->has_several_parts)
        repeat = repeats_check(&drafting->repeats, results, name, draft->arm.trials.count, error);
    if (repeat < 0)
        return error_prefix(error, "arm \"%s\"", draft->arm.spec);
    if (repeat > 0) {
        strings_add(drafting->arena, &draft->arm.notes, "%s; it was left out", error->message);
        return 0;
    }
    if (results->series && shared_hold(drafting->evidence, results->series))
        LIST_PUSH(drafting->arena, &draft->series, (DraftSeries){results->series, drafting->trial});
    strings_add_all(drafting->arena, &draft->arm.notes, &results->notes);
    LIST_EACH (file, &results->files)
        LIST_PUSH(drafting->arena, &drafting->evidence->inputs,
                  arena_strdup(drafting->arena, *file));

    size_t trials_done = 0, in_trial = 0;
    LIST_EACH (execution, &results->executions) {
        if (trials_done + 1 < results->trial_sizes.count &&
            in_trial == results->trial_sizes.items[trials_done]) {
            end_trial(drafting, trial);
            trials_done++;
            in_trial = 0;
        }
        add_execution(drafting, trial, *execution);
        in_trial++;
    }
    return 0;
}

static int add_paths(Drafting *drafting, Trial *trial, const Strings *paths)
{
    const Results *results;
    if (loader_read_paths(&results, drafting->loader, paths, drafting->error) < 0)
        return -1;
    LIST_EACH (path, paths)
        LIST_PUSH(drafting->arena, &drafting->evidence->inputs,
                  mounts_holder(drafting->arena, *path));
    size_t count = results->executions.count;
    const char *name = strings_join(drafting->arena, paths, ", ");
    if (count > 0)
        strings_add(drafting->arena, &drafting->draft->arm.notes, "%s holds %zu execution%s", name,
                    count, count == 1 ? "" : "s, which add up");
    return add_results(drafting, trial, results, name);
}

static int add_run(Drafting *drafting, Trial *trial, const Results *run, const char *name,
                   bool is_alone)
{
    if (run->trial_sizes.count > 1 && !is_alone)
        return error_set(drafting->error, ERROR_USAGE,
                         "%s is %zu trials, which cannot add up; join it with + instead of a comma",
                         name, run->trial_sizes.count);
    return add_results(drafting, trial, run, name);
}

static int add_snapshot(Drafting *drafting, Trial *trial, const char *path, bool is_alone)
{
    const Snapshot *snapshot;
    if (loader_read_snapshot(&snapshot, drafting->loader, path, drafting->error) < 0)
        return -1;
    const Arm *saved = &snapshot->evidence->arms.items[0];
    Results *run = SHARED_NEW(Results);
    if (!run)
        return error_no_memory(drafting->error);
    snapshot_arm_results(run, saved, path);
    strings_add(&run->shared.arena, &run->notes,
                "%s stands for its baseline, %s; to take another of its arms, name it with "
                "--source %s",
                path, saved->name, path);
    int result = arena_check(&run->shared.arena, drafting->error) < 0
                     ? -1
                     : add_run(drafting, trial, run, path, is_alone);
    shared_release(run);
    return result;
}

/* Returns 1 when a source has a run of this name. */
static int add_named(Drafting *drafting, Trial *trial, const char *name, bool is_alone)
{
    LIST_EACH (source, &drafting->loader->sources) {
        const Results *run = NULL;
        if ((*source)->ops->fetch_named &&
            (*source)->ops->fetch_named(&run, *source, name, drafting->error) < 0)
            return -1;
        if (run) {
            int result = add_run(drafting, trial, run, name, is_alone);
            shared_release(run);
            return result < 0 ? -1 : 1;
        }
    }
    return 0;
}

static int add_lookups(Drafting *drafting, Trial *trial, const Strings *parts)
{
    Results *found = SHARED_NEW(Results);
    if (!found)
        return error_no_memory(drafting->error);
    int result = lookup_executions(found, drafting->loader, parts, drafting->error);
    if (result == 0)
        result = add_results(drafting, trial, found, parts->items[0]);
    shared_release(found);
    return result;
}

static int add_trial(Drafting *drafting, const Strings *parts)
{
    Trial trial = {0};
    Strings paths = {0}, lookups = {0};
    bool is_alone = parts->count == 1;
    LIST_EACH (part, parts) {
        int found = 0;
        if (draft_is_path(*part) && snapshot_is_file(*part))
            found = add_snapshot(drafting, &trial, *part, is_alone) < 0 ? -1 : 1;
        else if (draft_is_path(*part))
            found = LIST_PUSH(drafting->arena, &paths, *part);
        else if (loader_use_sources(drafting->loader, drafting->error) < 0)
            return -1;
        else if (!is_lookup(*part))
            found = add_named(drafting, &trial, *part, is_alone);
        if (found < 0)
            return -1;
        if (!found)
            LIST_PUSH(drafting->arena, &lookups, *part);
    }
    if ((paths.count > 0 && add_paths(drafting, &trial, &paths) < 0) ||
        (lookups.count > 0 && add_lookups(drafting, &trial, &lookups) < 0))
        return -1;
    end_trial(drafting, &trial);
    return 0;
}

static const char *name_after(Arena *arena, const char *first, const ArmSyntax *syntax)
{
    size_t trials = syntax->trials.count, parts = syntax->trials.items[0].count;
    if (trials > 1)
        return arena_printf(arena, "%s (%zu trials)", first, trials);
    return parts > 1 ? arena_printf(arena, "%s and %zu more", first, parts - 1) : first;
}

static void name_draft(Draft *draft, Arena *arena, const ArmSyntax *syntax)
{
    const char *first = syntax->trials.items[0].items[0];
    const char *plain = is_lookup(first) ? first + 4 : first;
    double submitted;
    const char *brief = text_starts_with(first, "job:") ? job_parse_name(&submitted, arena, plain)
                                                        : file_base_name(arena, plain);
    if (strcmp(plain, "-") == 0)
        plain = brief = "stdin";
    draft->arm.name = syntax->name ? syntax->name : name_after(arena, brief, syntax);
    draft->long_name = syntax->name ? syntax->name : name_after(arena, plain, syntax);
}

int draft_parse(ArmSyntax *syntax, Arena *arena, const char *text, Error *error)
{
    int result = arm_parse(syntax, arena, text, (WholeText){is_whole, NULL}, error);
    /* The name of a path may be a command that has a URL in it. */
    if (result == 0 && syntax->name && file_exists(syntax->trials.items[0].items[0]))
        return 0;
    /* Not echoed: a URL may hold a password. */
    if (finelog_is_address(text) || strcmp(text, DEMO_SOURCE) == 0)
        return error_set(error, ERROR_USAGE,
                         "a server or the demo is a source, not an arm; give it with --source");
    return result;
}

int draft_resolve(Draft *draft, Evidence *evidence, Loader *loader, const char *text, Error *error)
{
    Arena *arena = &evidence->shared.arena;
    ArmSyntax syntax = {0};
    if (draft_parse(&syntax, arena, text, error) < 0)
        return -1;
    *draft = (Draft){.arm.spec = arena_strdup(arena, text)};
    name_draft(draft, arena, &syntax);
    Drafting drafting = {draft, evidence, arena, loader, .repeats.arena = arena, .error = error};
    drafting.has_several_parts = syntax.trials.count > 1 || syntax.trials.items[0].count > 1;
    for (; drafting.trial < syntax.trials.count; drafting.trial++)
        if (add_trial(&drafting, &syntax.trials.items[drafting.trial]) < 0)
            return -1;
    return arena_check(arena, error);
}

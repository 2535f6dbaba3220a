#include "loader/wants.h"

#include "base/text/text.h"
#include "loader/draft.h"
#include "loader/history.h"
#include "loader/lookup.h"
#include "loader/reads.h"
#include "loader/sources.h"

#include <string.h>

typedef struct Planning {
    Wants *wants;
    Arena *arena;
    Loader *loader;
    bool is_baseline;
    Error *error;
} Planning;

static void want(Planning *planning, WantKind kind, const char *text)
{
    if (*text)
        LIST_PUSH(planning->arena, &planning->wants->all,
                  (Want){kind, text, .is_baseline = planning->is_baseline});
}

static int want_log(Planning *planning, const char *path)
{
    const char *text;
    Strings ids = {0};
    if (loader_read_log(&text, planning->arena, planning->loader, path, planning->error) < 0)
        return -1;
    execution_ids_in_text(&ids, planning->arena, text);
    LIST_EACH (id, &ids)
        want(planning, WANT_MENTION, *id);
    return 0;
}

/* Returns 1 when another source has a run of this name, or one before the server has the id. */
static int is_elsewhere(Planning *planning, const char *text)
{
    bool is_before_server = true;
    LIST_EACH (item, &planning->loader->sources) {
        Source *source = *item;
        const Results *run = NULL;
        Strings ids = {0};
        is_before_server &= !loader_is_server(source);
        if (source->ops->fetch_named &&
            source->ops->fetch_named(&run, source, text, planning->error) < 0)
            return -1;
        shared_release(run);
        if (is_before_server && source->ops->find_ids(&ids, planning->arena, source, MATCH_ID, text,
                                                      planning->error) < 0)
            return -1;
        if (run || strings_contain(&ids, text))
            return 1;
    }
    return 0;
}

static int want_part(Planning *planning, const char *part)
{
    if (draft_is_path(part))
        return 0;
    if (loader_use_sources(planning->loader, planning->error) < 0)
        return -1;
    if (text_starts_with(part, "log:"))
        return want_log(planning, part + strlen("log:"));
    if (text_starts_with(part, "job:")) {
        want(planning, WANT_JOB, lookup_job_text(planning->arena, part));
        return 0;
    }
    const Strings *meaning = loader_recall(planning->loader, part);
    int found = is_elsewhere(planning, part);
    if (found == 0)
        want(planning, WANT_ID, meaning && meaning->count == 1 ? meaning->items[0] : part);
    return found < 0 ? -1 : 0;
}

static int want_arm(Planning *planning, const char *text)
{
    ArmSyntax syntax;
    if (draft_parse(&syntax, planning->arena, text, planning->error) < 0)
        return -1;
    LIST_EACH (parts, &syntax.trials) {
        LIST_EACH (part, parts)
            if (want_part(planning, *part) < 0)
                return -1;
        planning->is_baseline = false;
    }
    return 0;
}

int wants_prepare(Wants *wants, Arena *arena, Loader *loader, const Strings *arms, Error *error)
{
    *wants = (Wants){0};
    if (!loader_has_server(loader))
        return 0;
    Planning planning = {wants, arena, loader, .is_baseline = true, error};
    LIST_EACH (arm, arms)
        if (want_arm(&planning, *arm) < 0)
            return -1;
    bool compares = arms->count > 1;
    if (compares && history_is_arm(loader->history) && want_arm(&planning, loader->history) < 0)
        return error_prefix(error, "--history");
    wants->wants_history = compares && !loader->history;
    wants->follows_jobs = loader->awaits_end;
    if (arena_check(arena, error) < 0)
        return -1;
    /* The first server answers for most ids. Any other is asked for the rest one by one. */
    LIST_EACH (source, &loader->sources)
        if (wants->all.count > 0 && (*source)->ops->prepare)
            return (*source)->ops->prepare(wants, *source, error);
    return 0;
}

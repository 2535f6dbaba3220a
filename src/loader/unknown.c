#include "loader/unknown.h"

#include "base/text/text.h"
#include "loader/sources.h"

bool unknown_may_come(Loader *loader)
{
    LIST_EACH (source, &loader->sources)
        loader->may_yet_find |= loader->awaits_end && loader_is_server(*source);
    return loader->may_yet_find;
}

static const char *suggestion(RunList *list, Loader *loader, IdMatch match, const char *text)
{
    Arena *arena = &list->shared.arena;
    Error ignored; /* the error to report is that of the unknown name */
    if (loader_gather_runs(list, loader, 1, &ignored) < 0)
        return "";
    Strings names = {0};
    LIST_EACH (run, &list->runs)
        LIST_PUSH(arena, &names, match == MATCH_JOB ? run->job : run->name);
    const char *nearest = text_nearest(text, &names);
    if (nearest)
        return arena_printf(arena, "; did you mean %s%s?", match == MATCH_JOB ? "job:" : "",
                            nearest);
    return names.count ? "; `abscope runs` lists those there are" : "";
}

int unknown_refuse(Loader *loader, IdMatch match, const char *text, Error *error)
{
    /* Whoever waits for it would pay for a suggestion at every look. */
    bool is_awaited = (match == MATCH_JOB || execution_stamp(text)) && unknown_may_come(loader);
    RunList *list = is_awaited ? NULL : SHARED_NEW(RunList);
    const char *hint = list ? suggestion(list, loader, match, text) : "";
    const char *place = loader->has_default_source ? "the current folder" : loader->sources_label;
    if (!*hint && loader->has_default_source)
        hint = "; --source says where to look";
    if (match == MATCH_JOB)
        error_set(error, ERROR_NOT_FOUND, "no job \"%s\" in %s%s", text, place, hint);
    else
        error_set(error, ERROR_NOT_FOUND, "%s: no such file, and no such run in %s%s", text, place,
                  hint);
    shared_release(list);
    return -1;
}

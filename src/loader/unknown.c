#include "loader/unknown.h"

#include "base/text/text.h"
#include "loader/lists.h"
#include "loader/sources.h"

bool unknown_may_come(Loader *loader)
{
    loader->may_yet_find = loader->awaits_end && loader_has_server(loader);
    return loader->may_yet_find;
}

static const char *suggestion(Arena *arena, Loader *loader, IdMatch match, const char *text)
{
    const RunList *list;
    Error ignored; /* the error to report is that of the unknown name */
    if (loader_list_runs(&list, loader, 1, &ignored) < 0)
        return "";
    Strings names = {0};
    LIST_EACH (run, &list->runs)
        LIST_PUSH(arena, &names, match == MATCH_JOB ? run->job : run->name);
    const char *nearest = text_nearest(text, &names);
    const char *hint = names.count ? "; `abscope runs` lists those there are" : "";
    if (nearest)
        hint =
            arena_printf(arena, "; did you mean %s%s?", match == MATCH_JOB ? "job:" : "", nearest);
    shared_release(list);
    return hint;
}

int unknown_refuse(Loader *loader, IdMatch match, const char *text, Error *error)
{
    /* Whoever waits for it would pay for a suggestion at every look. */
    bool is_awaited = (match == MATCH_JOB || execution_stamp(text)) && unknown_may_come(loader);
    Arena scratch = {0};
    const char *hint = is_awaited ? "" : suggestion(&scratch, loader, match, text);
    const char *place = loader->has_default_source ? "the current folder" : loader->sources_label;
    if (!*hint && loader->has_default_source)
        hint = "; --source says where to look";
    if (match == MATCH_JOB)
        error_set(error, ERROR_NOT_FOUND, "no job \"%s\" in %s%s", text, place, hint);
    else
        error_set(error, ERROR_NOT_FOUND, "%s: no such file, and no such run in %s%s", text, place,
                  hint);
    arena_free(&scratch);
    return -1;
}

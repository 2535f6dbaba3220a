#include "loader/lists.h"

#include "loader/sources.h"

/* With a `search`, which may be "", a source gives the executions of its jobs. */
static int gather(RunList *list, Loader *loader, const char *search, size_t pages, Error *error)
{
    loader->poll_seconds = 0;
    if (loader_use_sources(loader, error) < 0)
        return -1;
    LIST_EACH (source, &loader->sources) {
        const SourceOps *ops = (*source)->ops;
        if (loader_is_server(*source))
            loader_poll_every(loader, POLL_SERVER_SECONDS);
        int result = search && ops->list_jobs ? ops->list_jobs(list, *source, search, pages, error)
                                              : ops->list_runs(list, *source, pages, error);
        if (result < 0)
            return -1;
    }
    strings_add_all(&list->shared.arena, &list->inputs, &loader->source_files);
    run_list_sort(list);
    return arena_check(&list->shared.arena, error);
}

static int check_not_empty(const RunList *list, const Loader *loader, Error *error)
{
    if (list->runs.count > 0 || loader_has_server(loader))
        return 0;
    if (loader->has_default_source)
        return error_set(error, ERROR_NOT_FOUND,
                         "no runs in the current folder; name a source, or try: abscope demo");
    return error_set(error, ERROR_NOT_FOUND, "%s: holds no runs%s%s", loader->label,
                     list->notes.count ? "; " : "", list->notes.count ? list->notes.items[0] : "");
}

int loader_list_runs(const RunList **out, Loader *loader, size_t pages, Error *error)
{
    RunList *list = SHARED_NEW(RunList);
    if (!list)
        return error_no_memory(error);
    if (gather(list, loader, NULL, pages, error) < 0 || check_not_empty(list, loader, error) < 0) {
        shared_release(list);
        return -1;
    }
    *out = list;
    return 0;
}

int loader_list_jobs(const JobList **out, Loader *loader, const char *search, size_t pages,
                     Error *error)
{
    RunList *runs = SHARED_NEW(RunList);
    if (!runs)
        return error_no_memory(error);
    search = search ? search : "";
    JobList *list = NULL;
    int result = gather(runs, loader, search, pages, error);
    if (result == 0)
        result = job_list_new(&list, runs, search, error);
    shared_release(runs);
    if (!list)
        return result;
    LIST_EACH (source, &loader->sources)
        list->omits_runs |= (*source)->ops->list_jobs && (*source)->ops->fetch_named;
    *out = list;
    return 0;
}

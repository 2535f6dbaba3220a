#include "runner/iteration.h"

#include "runner/folders.h"
#include "sources/files/files.h"

int iteration_begin_side(Iteration *iteration, Side side, Error *error)
{
    const char *folder = iteration->folders[side];
    const char *aside = NULL;
    if (folders_set_aside(&aside, iteration->arena, iteration->plan->results, "earlier", folder,
                          error))
        return -1;
    if (aside)
        iteration_say(iteration, "moved what was in %s to %s", folder, aside);
    if (folders_make(iteration->arena, folder, error))
        return -1;
    iteration->is_unfinished[side] = true;
    return 0;
}

int iteration_execute(ProcessResult *result, const Iteration *iteration, Process process,
                      const char *name, Error *error)
{
    process.name = name;
    process.cancel = iteration->plan->source.cancel;
    if (arena_check(iteration->arena, error) || cancel_check(process.cancel, error) ||
        process_run(result, &process, error) || cancel_check(process.cancel, error))
        return -1;
    if (result->status != 0)
        return error_set(error, ERROR_INPUT, "%s ended with status %d", name, result->status);
    return 0;
}

int iteration_has_results(bool *has_results, const Iteration *iteration, Side side, Error *error)
{
    const char *folder = iteration->folders[side];
    Strings paths = {.items = &folder, .count = 1};
    const Results *results = NULL;
    *has_results = false;
    if (files_read(&results, &paths, &iteration->plan->source, error))
        return error->kind == ERROR_NOT_FOUND ? 0 : -1;
    *has_results = results->series && results->series->series.count > 0;
    shared_release(results);
    return 0;
}

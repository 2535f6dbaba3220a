#include "sources/files/listing.h"

#include "sources/files/files.h"

#include <math.h>

static int count_series(CountedRun *counted, Arena *arena, const FileAccess *access,
                        const char *path, Error *error)
{
    const Results *results;
    if (files_read_in(&results, access, path, error)) {
        if (error->kind != ERROR_NOT_FOUND)
            counted->fault = arena_strdup(arena, error->message);
        return error->kind == ERROR_CANCELLED || error->kind == ERROR_MEMORY ? -1 : 0;
    }
    counted->series = results->series ? results->series->series.count : 0;
    /* A file inside an archive that is no longer mounted has no time, so the archive's serves. */
    PathFacts facts = mounts_look(access->mounts, path);
    counted->time = facts.is_folder ? NAN : facts.time;
    LIST_EACH (file, &results->files)
        counted->time = fmin(counted->time, mounts_look(access->mounts, *file).time);
    strings_add_all(arena, &counted->files, &results->files);
    shared_release(results);
    return 0;
}

void listing_add_inputs(RunList *list, const Strings *paths)
{
    Arena *arena = &list->shared.arena;
    LIST_EACH (path, paths)
        LIST_PUSH(arena, &list->inputs, mounts_holder(arena, arena_strdup(arena, *path)));
}

int listing_add(RunList *list, CountedRuns *listing, const FileAccess *access,
                const RunCandidate *candidate, Error *error)
{
    Arena *arena = &listing->arena;
    CountedRun counted = {.fingerprint = files_fingerprint(candidate->path), .time = NAN};
    size_t index = map_get(&listing->by_path, candidate->path);
    if (index != MAP_MISSING && listing->counted.items[index].fingerprint == counted.fingerprint)
        counted = listing->counted.items[index];
    else if (count_series(&counted, arena, access, candidate->path, error))
        return -1;
    if (index != MAP_MISSING)
        listing->counted.items[index] = counted;
    else if (LIST_PUSH(arena, &listing->counted, counted))
        map_put(arena, &listing->by_path, arena_strdup(arena, candidate->path),
                listing->counted.count - 1);

    listing_add_inputs(list, &counted.files);
    if (counted.fault && candidate->is_sure)
        strings_add(&list->shared.arena, &list->notes, "passed over %s", counted.fault);
    Run *run = counted.series ? run_list_add(list, candidate->name, candidate->path) : NULL;
    if (run) {
        run->series = counted.series;
        run->time = counted.time;
    }
    return arena_check(arena, error);
}

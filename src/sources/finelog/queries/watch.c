#include "sources/finelog/queries/watch.h"

#include <string.h>

Watched *watch_find(const Watch *watch, const char *id)
{
    size_t index = map_get(&watch->by_id, id);
    return index < watch->executions.count ? &watch->executions.items[index] : NULL;
}

void watch_add(Watch *watch, const char *id)
{
    Arena *arena = &watch->shared.arena;
    if (!watch_find(watch, id) &&
        LIST_PUSH(arena, &watch->executions, (Watched){.id = arena_strdup(arena, id)}))
        map_put(arena, &watch->by_id, LIST_LAST(&watch->executions)->id,
                watch->executions.count - 1);
}

WatchedJob *watch_find_job(const Watch *watch, const char *text)
{
    LIST_EACH (job, &watch->jobs)
        if (strcmp(job->text, text) == 0)
            return job;
    return NULL;
}

bool watch_find_ids(Strings *ids, Arena *arena, const Watch *watch, IdMatch match, const char *text)
{
    if (match == MATCH_JOB) {
        const WatchedJob *job = watch_find_job(watch, text);
        if (job) {
            strings_add_all(arena, ids, &job->ids);
            strings_add_all(arena, ids, &job->mentions);
        }
        return job;
    }
    size_t index = map_get(&watch->matches_by_text, text);
    if (index < watch->matches.count)
        strings_add_all(arena, ids, &watch->matches.items[index]);
    return index < watch->matches.count;
}

#include "loader/lookup.h"

#include "loader/reads.h"
#include "loader/sources.h"
#include "loader/unknown.h"

#include "base/text/text.h"
#include "model/job_list.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 3 };

typedef struct Lookup {
    Loader *loader;
    Results *found;
    Arena *arena;
    Map taken;
    Executions before; /* those of the last load */
    Map before_by_id;
    Error *error;
} Lookup;

static bool is_taken(const Lookup *lookup, const char *id)
{
    return map_get(&lookup->taken, id) != MAP_MISSING;
}

static void take(Lookup *lookup, const Execution *execution)
{
    if (is_taken(lookup, execution->id) || !shared_hold(lookup->found, execution))
        return;
    map_put(lookup->arena, &lookup->taken, execution->id, 0);
    LIST_PUSH(lookup->arena, &lookup->found->executions, execution);
}

static bool is_settled(const Execution *execution)
{
    return !isnan(execution->as_of) && execution_is_final(execution);
}

static void index_last_load(Lookup *lookup)
{
    if (!lookup->loader->evidence)
        return;
    LIST_EACH (arm, &lookup->loader->evidence->arms)
        LIST_EACH (trial, &arm->trials)
            LIST_EACH (execution, &trial->executions)
                if (LIST_PUSH(lookup->arena, &lookup->before, *execution))
                    map_put(lookup->arena, &lookup->before_by_id, (*execution)->id,
                            lookup->before.count - 1);
}

static const Execution *loaded_before(const Lookup *lookup, const char *id)
{
    size_t index = map_get(&lookup->before_by_id, id);
    return index < lookup->before.count ? lookup->before.items[index] : NULL;
}

static Strings still_missing(Lookup *lookup, const Strings *ids)
{
    Strings missing = {0};
    LIST_EACH (id, ids)
        if (!is_taken(lookup, *id))
            LIST_PUSH(lookup->arena, &missing, *id);
    return missing;
}

/* An execution that was promised and left no rows stays in its arm, which is then incomplete. */
static void take_rowless(Lookup *lookup, const char *id, const Strings *log)
{
    /* The same objects make the same evidence, so a reload keeps the one that it had. */
    const Execution *known = loaded_before(lookup, id);
    if (known && isnan(known->as_of) && known->stages.count == 0 &&
        known->logs.count == log->count) {
        take(lookup, known);
        return;
    }
    Execution *execution = execution_new_rowless(lookup->found, id);
    if (!execution)
        return;
    Arena *arena = &execution->shared.arena;
    LIST_EACH (line, log)
        LIST_PUSH(arena, &execution->logs, log_line_copy(arena, &(LogLine){NAN, .text = *line}));
    lookup->arena->failed |= arena->failed;
    take(lookup, execution);
}

static int fetch_from(Lookup *lookup, Source *source, const Strings *ids)
{
    Results *fetched = SHARED_NEW(Results);
    if (!fetched)
        return error_no_memory(lookup->error);
    int result = source->ops->fetch(fetched, source, ids, lookup->error);
    if (result == 0) {
        LIST_EACH (execution, &fetched->executions) {
            take(lookup, *execution);
            if (loader_is_server(source) && !is_settled(*execution))
                loader_poll_every(lookup->loader, execution_state(*execution) == RUN_RUNNING
                                                      ? POLL_RUNNING_SECONDS
                                                      : POLL_SETTLING_SECONDS);
        }
        strings_add_all(lookup->arena, &lookup->found->notes, &fetched->notes);
        strings_add_all(lookup->arena, &lookup->found->files, &fetched->files);
    }
    shared_release(fetched);
    return result;
}

/* The first source that has an id answers for it. */
static int fetch(Lookup *lookup, const Strings *ids)
{
    LIST_EACH (id, ids) {
        const Execution *known = loaded_before(lookup, *id);
        if (known && is_settled(known))
            take(lookup, known);
    }
    LIST_EACH (source, &lookup->loader->sources) {
        Strings missing = still_missing(lookup, ids);
        if (missing.count > 0 && fetch_from(lookup, *source, &missing) < 0)
            return -1;
    }
    return 0;
}

static int find_ids(Strings *ids, Lookup *lookup, IdMatch match, const char *text)
{
    LIST_EACH (source, &lookup->loader->sources) {
        Strings more = {0};
        if ((*source)->ops->find_ids(&more, lookup->arena, *source, match, text, lookup->error) < 0)
            return -1;
        if (match == MATCH_ID && strings_contain(&more, text)) {
            *ids = more;
            return 0;
        }
        strings_add_all(lookup->arena, ids, &more);
        if (match == MATCH_JOB && loader_is_server(*source))
            loader_poll_every(lookup->loader, POLL_SERVER_SECONDS);
    }
    return 0;
}

static const char *some_of(Arena *arena, const Strings *ids)
{
    if (ids->count <= MOST_LISTED)
        return strings_join(arena, ids, ", ");
    Strings first = {.items = ids->items, .count = MOST_LISTED};
    return arena_printf(arena, "%s, ...", strings_join(arena, &first, ", "));
}

/* A prefix keeps its first meaning, so that a new run cannot make it ambiguous on screen. */
static int resolve_id(Strings *ids, Lookup *lookup, const char *text)
{
    const Strings *known = loader_recall(lookup->loader, text);
    Strings matches = {0};
    if (!known && find_ids(&matches, lookup, MATCH_ID, text) < 0)
        return -1;
    if (!known && matches.count == 0)
        return unknown_refuse(lookup->loader, MATCH_ID, text, lookup->error);
    if (matches.count > 1)
        return error_set(lookup->error, ERROR_USAGE, "\"%s\" is ambiguous: it matches %s", text,
                         some_of(lookup->arena, &matches));
    if (!known)
        loader_remember(lookup->loader, text, &matches);
    strings_add_all(lookup->arena, ids, known ? known : &matches);
    return 0;
}

/* Takes only the executions of one submission, which their rows tell. */
static int take_submission(Lookup *lookup, const Strings *ids, const char *job, double time)
{
    Results *all = shared_new_held(lookup->found, sizeof *all);
    if (!all)
        return error_no_memory(lookup->error);
    Lookup whole_job = *lookup;
    whole_job.found = all;
    whole_job.arena = &all->shared.arena;
    whole_job.taken = (Map){0};
    if (fetch(&whole_job, ids) < 0)
        return -1;
    Strings lost = still_missing(&whole_job, ids);
    LIST_EACH (id, &lost)
        take_rowless(&whole_job, *id, &(Strings){0});
    if (job_keep_submission(&all->executions, time, false, lookup->error) < 0)
        return -1;
    if (all->executions.count == 0)
        return unknown_refuse(lookup->loader, MATCH_JOB, job, lookup->error);
    LIST_EACH (execution, &all->executions)
        take(lookup, *execution);
    strings_add_all(lookup->arena, &lookup->found->notes, &all->notes);
    strings_add_all(lookup->arena, &lookup->found->files, &all->files);
    return arena_check(whole_job.arena, lookup->error);
}

const char *lookup_job_text(Arena *arena, const char *part)
{
    const char *job = part + strlen("job:");
    size_t length = strlen(job);
    while (length > 1 && job[length - 1] == '/')
        length--;
    return arena_strndup(arena, job, length);
}

static int resolve_job(Strings *ids, Lookup *lookup, const char *job)
{
    double submitted;
    if (!*job_parse_name(&submitted, lookup->arena, job))
        return error_set(lookup->error, ERROR_USAGE, "job: needs a name, such as job:/user/name");
    Strings matches = {0};
    if (find_ids(&matches, lookup, MATCH_JOB, job) < 0)
        return -1;
    if (matches.count == 0)
        return unknown_refuse(lookup->loader, MATCH_JOB, job, lookup->error);
    if (!isnan(submitted))
        return take_submission(lookup, &matches, job, submitted);
    strings_add_all(lookup->arena, ids, &matches);
    return 0;
}

/* Those of `ids` whose stamp is in the id of no execution that was found. */
static Strings with_unseen_stamps(Lookup *lookup, const Strings *ids)
{
    Map seen = {0};
    LIST_EACH (execution, &lookup->found->executions)
        if (execution_stamp((*execution)->id))
            map_put(lookup->arena, &seen, execution_stamp((*execution)->id), 0);
    Strings unseen = {0};
    LIST_EACH (id, ids) {
        const char *stamp = execution_stamp(*id) ? execution_stamp(*id) : *id;
        if (map_get(&seen, stamp) == MAP_MISSING && map_put(lookup->arena, &seen, stamp, 0))
            LIST_PUSH(lookup->arena, &unseen, *id);
    }
    return unseen;
}

/* A lost execution keeps the line which says that it was run again. */
static void take_lost(Lookup *lookup, const Strings *lost, const char *text)
{
    Strings lines = text_split(lookup->arena, text, '\n');
    Map retried = {0};
    for (size_t i = 0; i < lines.count; i++) {
        size_t length;
        const char *id = execution_next_id(lines.items[i], &length);
        if (id && log_names_retry(lines.items[i]))
            map_put(lookup->arena, &retried, arena_strndup(lookup->arena, id, length), i);
    }
    LIST_EACH (id, lost) {
        size_t line = map_get(&retried, *id);
        take_rowless(lookup, *id,
                     line < lines.count ? &(Strings){lines.items + line, 1, 1} : &(Strings){0});
    }
}

static int take_log(Lookup *lookup, const char *part)
{
    const char *path = part + strlen("log:");
    const char *text;
    Strings ids = {0}, renamed = {0};
    if (loader_read_log(&text, lookup->arena, lookup->loader, path, lookup->error) < 0)
        return -1;
    execution_ids_in_text(&ids, lookup->arena, text);
    if (ids.count == 0)
        return error_set(lookup->error, ERROR_INPUT,
                         "%s: names no execution id, such as 20260715-050040-1a2b3c4d", part);
    if (fetch(lookup, &ids) < 0)
        return -1;
    strings_add(lookup->arena, &lookup->found->files, "%s", path);
    /* In running text, what precedes a stamp may not be its pipeline's name. */
    Strings lost = with_unseen_stamps(lookup, &ids);
    LIST_EACH (id, &lost)
        if (execution_stamp(*id) && find_ids(&renamed, lookup, MATCH_ID, execution_stamp(*id)) < 0)
            return -1;
    if (fetch(lookup, &renamed) < 0)
        return -1;
    lost = with_unseen_stamps(lookup, &ids);
    if (lost.count == ids.count) {
        unknown_may_come(lookup->loader);
        return error_set(lookup->error, ERROR_NOT_FOUND, "%s: %s has no rows for %s", part,
                         lookup->loader->sources_label, some_of(lookup->arena, &lost));
    }
    if (lost.count > 0)
        take_lost(lookup, &lost, text);
    return 0;
}

static int resolve_part(Strings *ids, Lookup *lookup, const char *part)
{
    if (text_starts_with(part, "log:"))
        return take_log(lookup, part);
    if (text_starts_with(part, "job:"))
        return resolve_job(ids, lookup, lookup_job_text(lookup->arena, part));
    return is_taken(lookup, part) ? 0 : resolve_id(ids, lookup, part);
}

int lookup_executions(Results *found, Loader *loader, const Strings *parts, Error *error)
{
    Lookup lookup = {loader, found, &found->shared.arena, .error = error};
    /* Whole ids are asked for together, which saves a query for each. */
    Strings whole = {0}, ids = {0};
    LIST_EACH (part, parts)
        if (execution_stamp(*part) && !strchr(*part, ':') && !loader_recall(loader, *part))
            LIST_PUSH(lookup.arena, &whole, *part);
    index_last_load(&lookup);
    if (fetch(&lookup, &whole) < 0)
        return -1;
    LIST_EACH (part, parts)
        if (resolve_part(&ids, &lookup, *part) < 0)
            return -1;
    if (fetch(&lookup, &ids) < 0)
        return -1;
    Strings lost = still_missing(&lookup, &ids);
    if (lost.count > 0 && found->executions.count == 0)
        return error_set(error, ERROR_NOT_FOUND, "%s has no rows for %s", loader->sources_label,
                         some_of(lookup.arena, &lost));
    LIST_EACH (id, &lost)
        take_rowless(&lookup, *id, &(Strings){0});
    return arena_check(lookup.arena, error);
}

#include "loader/lookup.h"

#include "loader/haul.h"
#include "loader/reads.h"
#include "loader/sources.h"
#include "loader/unknown.h"

#include "base/text/text.h"
#include "model/job_list.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 3 };

static int find_ids(Strings *ids, Haul *haul, IdMatch match, const char *text)
{
    LIST_EACH (source, &haul->loader->sources) {
        Strings more = {0};
        if ((*source)->ops->find_ids(&more, haul->arena, *source, match, text, haul->error) < 0)
            return -1;
        if (match == MATCH_ID && strings_contain(&more, text)) {
            *ids = more;
            return 0;
        }
        strings_add_all(haul->arena, ids, &more);
        if (match == MATCH_JOB && loader_is_server(*source))
            loader_poll_every(haul->loader, POLL_SERVER_SECONDS);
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
static int resolve_id(Strings *ids, Haul *haul, const char *text)
{
    const Strings *known = loader_recall(haul->loader, text);
    Strings matches = {0};
    if (!known && find_ids(&matches, haul, MATCH_ID, text) < 0)
        return -1;
    if (!known && matches.count == 0)
        return unknown_refuse(haul->loader, MATCH_ID, text, haul->error);
    if (matches.count > 1)
        return error_set(haul->error, ERROR_USAGE, "\"%s\" is ambiguous: it matches %s", text,
                         some_of(haul->arena, &matches));
    if (!known)
        loader_remember(haul->loader, text, &matches);
    strings_add_all(haul->arena, ids, known ? known : &matches);
    return 0;
}

/* Takes only the executions of one submission, which their rows tell. */
static int take_submission(Haul *haul, const Strings *ids, const char *job, double time)
{
    Results *all = shared_new_held(haul->found, sizeof *all);
    if (!all)
        return error_no_memory(haul->error);
    Haul whole_job = haul_begin(all, haul->loader, haul->error);
    if (haul_fetch(&whole_job, ids) < 0)
        return -1;
    LIST_EACH (id, ids)
        haul_take_rowless(&whole_job, *id, NULL);
    if (job_keep_submission(&all->executions, time, false, haul->error) < 0)
        return -1;
    if (all->executions.count == 0)
        return unknown_refuse(haul->loader, MATCH_JOB, job, haul->error);
    LIST_EACH (execution, &all->executions)
        haul_take(haul, *execution);
    strings_add_all(haul->arena, &haul->found->notes, &all->notes);
    strings_add_all(haul->arena, &haul->found->files, &all->files);
    return arena_check(whole_job.arena, haul->error);
}

const char *lookup_job_text(Arena *arena, const char *part)
{
    const char *job = part + strlen("job:");
    size_t length = strlen(job);
    while (length > 1 && job[length - 1] == '/')
        length--;
    return arena_strndup(arena, job, length);
}

static int resolve_job(Strings *ids, Haul *haul, const char *job)
{
    double submitted;
    if (!*job_parse_name(&submitted, haul->arena, job))
        return error_set(haul->error, ERROR_USAGE, "job: needs a name, such as job:/user/name");
    Strings matches = {0};
    if (find_ids(&matches, haul, MATCH_JOB, job) < 0)
        return -1;
    if (matches.count == 0)
        return unknown_refuse(haul->loader, MATCH_JOB, job, haul->error);
    if (!isnan(submitted))
        return take_submission(haul, &matches, job, submitted);
    strings_add_all(haul->arena, ids, &matches);
    return 0;
}

/* Those of `ids` whose stamp is in the id of no execution that was found. */
static Strings with_unseen_stamps(Haul *haul, const Strings *ids)
{
    Map seen = {0};
    LIST_EACH (execution, &haul->found->executions)
        if (execution_stamp((*execution)->id))
            map_put(haul->arena, &seen, execution_stamp((*execution)->id), 0);
    Strings unseen = {0};
    LIST_EACH (id, ids) {
        const char *stamp = execution_stamp(*id) ? execution_stamp(*id) : *id;
        if (map_add(haul->arena, &seen, stamp))
            LIST_PUSH(haul->arena, &unseen, *id);
    }
    return unseen;
}

/* A lost execution keeps the line which says that it was run again. */
static void take_lost(Haul *haul, const Strings *lost, const char *text)
{
    Strings lines = text_split(haul->arena, text, '\n');
    Map retried = {0};
    for (size_t i = 0; i < lines.count; i++) {
        size_t length;
        const char *id = execution_next_id(lines.items[i], &length);
        if (id && log_names_retry(lines.items[i]))
            map_put(haul->arena, &retried, arena_strndup(haul->arena, id, length), i);
    }
    LIST_EACH (id, lost) {
        size_t line = map_get(&retried, *id);
        haul_take_rowless(haul, *id, line < lines.count ? lines.items[line] : NULL);
    }
}

static int take_log(Haul *haul, const char *part)
{
    const char *path = part + strlen("log:");
    const char *text;
    Strings ids = {0}, renamed = {0};
    if (loader_read_log(&text, haul->arena, haul->loader, path, haul->error) < 0)
        return -1;
    execution_ids_in_text(&ids, haul->arena, text);
    if (ids.count == 0)
        return error_set(haul->error, ERROR_INPUT,
                         "%s: names no execution id, such as 20260715-050040-1a2b3c4d", part);
    if (haul_fetch(haul, &ids) < 0)
        return -1;
    strings_add(haul->arena, &haul->found->files, "%s", path);
    /* In running text, what precedes a stamp may not be its pipeline's name. */
    Strings lost = with_unseen_stamps(haul, &ids);
    LIST_EACH (id, &lost)
        if (execution_stamp(*id) && find_ids(&renamed, haul, MATCH_ID, execution_stamp(*id)) < 0)
            return -1;
    if (haul_fetch(haul, &renamed) < 0)
        return -1;
    lost = with_unseen_stamps(haul, &ids);
    if (lost.count == ids.count) {
        unknown_may_come(haul->loader);
        return error_set(haul->error, ERROR_NOT_FOUND, "%s: %s has no rows for %s", part,
                         haul->loader->sources_label, some_of(haul->arena, &lost));
    }
    if (lost.count > 0)
        take_lost(haul, &lost, text);
    return 0;
}

static int resolve_part(Strings *ids, Haul *haul, const char *part)
{
    if (text_starts_with(part, "log:"))
        return take_log(haul, part);
    if (text_starts_with(part, "job:"))
        return resolve_job(ids, haul, lookup_job_text(haul->arena, part));
    return haul_has(haul, part) ? 0 : resolve_id(ids, haul, part);
}

int lookup_executions(Results *found, Loader *loader, const Strings *parts, Error *error)
{
    Haul haul = haul_begin(found, loader, error);
    /* Whole ids are asked for together, which saves a query for each. */
    Strings whole = {0}, ids = {0};
    LIST_EACH (part, parts)
        if (execution_stamp(*part) && !strchr(*part, ':') && !loader_recall(loader, *part))
            LIST_PUSH(haul.arena, &whole, *part);
    if (haul_fetch(&haul, &whole) < 0)
        return -1;
    LIST_EACH (part, parts)
        if (resolve_part(&ids, &haul, *part) < 0)
            return -1;
    if (haul_fetch(&haul, &ids) < 0)
        return -1;
    if (ids.count > 0 && found->executions.count == 0)
        return error_set(error, ERROR_NOT_FOUND, "%s has no rows for %s", loader->sources_label,
                         some_of(haul.arena, &ids));
    LIST_EACH (id, &ids)
        haul_take_rowless(&haul, *id, NULL);
    return arena_check(haul.arena, error);
}

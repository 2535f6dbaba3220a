#include "sources/finelog/queries/ids.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/logs.h"
#include "sources/finelog/queries/sql.h"

#define STAMP_PATTERN "[0-9]{8}-[0-9]{6}-[0-9a-fA-F]+"

#define WINDOW_GROWTH 8
#define MOST_NARROWINGS 4
#define RECENT_DAYS 7

/* Ids from every table whose filter is not NULL, newest first. */
static int query_ids(Strings *ids, Server *server, const char *const filters[TABLE_COUNT],
                     size_t limit, Error *error)
{
    Arena *arena = &server->scratch;
    Strings parts = {0};
    for (size_t table = 0; table < TABLE_COUNT; table++)
        if (server->from[table] && filters[table])
            strings_add(arena, &parts, "SELECT execution_id, ts FROM %s WHERE %s",
                        server->from[table], filters[table]);
    if (!parts.count)
        return 0;
    const char *sql = arena_printf(
        arena,
        "SELECT execution_id FROM (SELECT execution_id, max(ts) AS newest FROM (%s) "
        "WHERE execution_id <> '' GROUP BY execution_id) ORDER BY newest DESC, execution_id%s",
        strings_join(arena, &parts, " UNION ALL "),
        limit ? arena_printf(arena, " LIMIT %zu", limit) : "");
    return server_query_texts(ids, server, sql, error);
}

static int query_window(Strings *ids, Server *server, double from, double until, size_t limit,
                        Error *error)
{
    Arena *arena = &server->scratch;
    const char *filter = arena_printf(arena, "ts >= %s", sql_time(arena, from));
    if (isfinite(until))
        filter = arena_printf(arena, "%s AND ts < %s", filter, sql_time(arena, until));
    return query_ids(ids, server, (const char *[]){filter, filter, filter}, limit, error);
}

/* Walks back through ever longer windows, so that a busy server never scans its whole past. */
int ids_newest(Strings *ids, bool *has_older, Server *server, size_t wanted, Error *error)
{
    Map seen = {0};
    double now = floor(timestamp_now());
    double until = INFINITY;
    double span = SECONDS_A_DAY;
    for (int narrowings = 0; until > 0 && ids->count <= wanted;) {
        Strings found = {0};
        double from = fmax(fmin(until, now) - span, 0);
        if (query_window(&found, server, from, until, wanted + 1, error) < 0) {
            if (server->answer.refusal != REFUSAL_TOO_SLOW || ++narrowings > MOST_NARROWINGS)
                return -1;
            span = ceil(span / WINDOW_GROWTH);
            continue;
        }
        LIST_EACH (id, &found)
            if (map_add(&server->scratch, &seen, *id))
                LIST_PUSH(&server->scratch, ids, *id);
        until = from;
        if (!narrowings || !found.count)
            span *= WINDOW_GROWTH;
    }
    *has_older = ids->count > wanted;
    if (*has_older)
        ids->count = wanted;
    return 0;
}

/*
 * No index finds a suffix. The small tables are read whole for it, but old worker rows only as a
 * last resort: they alone know an execution that never ended a stage.
 */
int ids_matching(Strings *ids, Server *server, const char *text, Error *error)
{
    Arena *arena = &server->scratch;
    const char *quoted = sql_text(arena, text);
    const char *recently = sql_time(arena, timestamp_now() - RECENT_DAYS * SECONDS_A_DAY);
    const char *same = arena_printf(arena, "execution_id = %s", quoted);
    const char *starts = arena_printf(arena, "prefix(execution_id, %s)", quoted);
    const char *ends = arena_printf(arena, "ends_with(execution_id, %s)", quoted);
    const char *alike = arena_printf(arena, "%s OR %s", starts, ends);
    const char *const tries[][TABLE_COUNT] = {
        {[TABLE_STAGE] = same, [TABLE_WORKER] = same},
        {
            [TABLE_STAGE] = alike,
            [TABLE_WORKER] = arena_printf(arena, "%s OR (%s AND ts >= %s)", starts, ends, recently),
            [TABLE_EXECUTION] = alike,
        },
        {[TABLE_WORKER] = arena_printf(arena, "%s AND ts < %s", ends, recently)},
    };
    for (size_t i = 0; i < COUNT_OF(tries) && !ids->count; i++)
        if (query_ids(ids, server, tries[i], 0, error) < 0)
            return -1;
    return 0;
}

/*
 * In running text, what precedes a stamp may not be its pipeline's name: the tables know. An id
 * that left no rows is kept, so that its absence is noticed.
 */
static int correct_names(Strings *ids, Server *server, const Strings *named, Error *error)
{
    Arena *arena = &server->scratch;
    Strings spellings = {0};
    LIST_EACH (id, named) {
        LIST_PUSH(arena, &spellings, *id);
        LIST_PUSH(arena, &spellings, execution_stamp(*id));
    }
    const char *filter = sql_in(arena, "execution_id", spellings.items, spellings.count);
    const char *const filters[TABLE_COUNT] = {[TABLE_STAGE] = filter, [TABLE_WORKER] = filter};
    Strings stored = {0};
    if (query_ids(&stored, server, filters, 0, error) < 0)
        return -1;
    strings_add_all(arena, ids, &stored);
    Map stamps = {0};
    LIST_EACH (id, ids)
        if (execution_stamp(*id))
            map_add(arena, &stamps, execution_stamp(*id));
    LIST_EACH (id, named)
        if (map_add(arena, &stamps, execution_stamp(*id)))
            LIST_PUSH(arena, ids, *id);
    return 0;
}

/* A job's log can have 200,000 lines, so the server cuts out the stretches that hold ids. */
static int ids_in_log(Strings *ids, Server *server, const char *job, Error *error)
{
    Arena *arena = &server->scratch;
    const char *sql =
        arena_printf(arena,
                     "SELECT stretch FROM (SELECT stretch, min(epoch_ms) AS first_seen FROM "
                     "(SELECT regexp_match(data, '([A-Za-z0-9-]*" STAMP_PATTERN
                     "(?:.*" STAMP_PATTERN ")?)')[1] AS stretch, epoch_ms FROM log WHERE %s) "
                     "WHERE stretch IS NOT NULL GROUP BY stretch) ORDER BY first_seen, stretch",
                     logs_of_job(arena, job));
    Strings stretches = {0};
    if (server_query_texts(&stretches, server, sql, error) < 0)
        return -1;
    Strings named = {0};
    execution_ids_in_text(&named, arena, strings_join(arena, &stretches, "\n"));
    if (arena_check(arena, error) < 0)
        return -1;
    return named.count ? correct_names(ids, server, &named, error) : 0;
}

static int ids_planned(Strings *ids, Server *server, const char *filter, Error *error)
{
    const char *const filters[TABLE_COUNT] = {[TABLE_EXECUTION] = filter};
    return query_ids(ids, server, filters, 0, error);
}

/* The table's key is the root job, which is a coordinator's ancestor wherever Iris named them. */
int ids_of_job(Strings *ids, Server *server, const char *job, Error *error)
{
    Arena *arena = &server->scratch;
    Strings roots = {0};
    for (size_t end = strlen(job); end > 0; end--)
        if (!job[end] || job[end] == '/')
            LIST_PUSH(arena, &roots, arena_strndup(arena, job, end));
    const char *quoted = sql_text(arena, job);
    const char *coordinates = arena_printf(arena, "coordinator_job_id = %s", quoted);
    const char *by_key =
        arena_printf(arena, "%s AND (root_job_id = %s OR %s)",
                     sql_in(arena, "root_job_id", roots.items, roots.count), quoted, coordinates);
    if (ids_planned(ids, server, by_key, error) < 0)
        return -1;
    /* The log may name executions whose rows have expired. A busy server may give up on it. */
    bool is_planned = ids->count > 0;
    if (ids_in_log(ids, server, job, error) < 0 &&
        (!is_planned || server->answer.refusal == REFUSAL_NONE))
        return -1;
    return ids->count ? 0 : ids_planned(ids, server, coordinates, error);
}

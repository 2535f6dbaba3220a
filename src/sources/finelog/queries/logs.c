#include "sources/finelog/queries/logs.h"

#include "base/text/text.h"
#include "sources/finelog/queries/sql.h"

enum { MOST_ALARMING_LINES = 2000, MOST_ROUTINE_LINES = 500, MOST_KEYS = 64 };
enum { LINE_TIME, LINE_LEVEL, LINE_KEY, LINE_TEXT, LINE_COLUMNS };

/* Before an execution's first row, its driver logs its id. */
#define START_MARGIN 60

const char *logs_of_job(Arena *arena, const char *job)
{
    return arena_printf(arena, "prefix(key, %s)", sql_text(arena, arena_printf(arena, "%s/", job)));
}

static const char *between(Arena *arena, double from, double until)
{
    return arena_printf(arena, "epoch_ms >= %.0f AND epoch_ms <= %.0f", floor(from * 1000),
                        ceil(until * 1000));
}

/* A key is "<job>/<task>:<attempt>". The driver names the id too, from an outer job. */
static void add_innermost_jobs(Strings *conditions, Arena *arena, const Strings *keys)
{
    Strings jobs = {0};
    LIST_EACH (key, keys)
        if (strrchr(*key, '/'))
            strings_add(arena, &jobs, "%.*s", (int)(strrchr(*key, '/') - *key), *key);
    LIST_EACH (job, &jobs) {
        const char *parent = arena_printf(arena, "%s/", *job);
        bool has_child = false;
        LIST_EACH (other, &jobs)
            has_child |= text_starts_with(*other, parent);
        if (!has_child && **job)
            LIST_PUSH(arena, conditions, logs_of_job(arena, *job));
    }
}

/* Without zephyr.execution, the coordinator is known by the lines in which it names the id. */
static int find_jobs(Strings *conditions, Server *server, const LogRequest *request, Error *error)
{
    Arena *arena = &server->scratch;
    const Execution *execution = request->execution;
    const char *job =
        *execution->coordinator_job ? execution->coordinator_job : execution->root_job;
    if (*job) {
        LIST_PUSH(arena, conditions, logs_of_job(arena, job));
        return 0;
    }
    const char *sql = arena_printf(
        arena, "SELECT DISTINCT key FROM log WHERE %s AND contains(data, %s) ORDER BY key LIMIT %d",
        between(arena, request->from - START_MARGIN, request->until),
        sql_text(arena, execution->id), MOST_KEYS);
    Strings keys = {0};
    if (server_query_texts(&keys, server, sql, error) < 0)
        return -1;
    add_innermost_jobs(conditions, arena, &keys);
    return 0;
}

static const char *lines_sql(Arena *arena, const Strings *jobs, const LogRequest *request)
{
    const char *lines = arena_printf(
        arena, "SELECT epoch_ms, level, key, data, seq FROM log WHERE (%s) AND %s",
        strings_join(arena, jobs, " OR "), between(arena, request->from, request->until));
    return arena_printf(arena,
                        "SELECT epoch_ms, level, key, data FROM ("
                        "(%s AND level NOT IN (%d, %d) ORDER BY epoch_ms DESC, seq DESC LIMIT %d) "
                        "UNION ALL "
                        "(%s AND level IN (%d, %d) ORDER BY epoch_ms DESC, seq DESC LIMIT %d)"
                        ") ORDER BY epoch_ms, seq",
                        lines, LOG_DEBUG, LOG_INFO, MOST_ALARMING_LINES, lines, LOG_DEBUG, LOG_INFO,
                        MOST_ROUTINE_LINES);
}

static void read_lines(LogExcerpt *excerpt, Arena *arena, const Secrets *secrets,
                       const Answer *answer)
{
    size_t alarming = 0;
    for (size_t i = 0; i < answer->rows; i++) {
        const SqlValue *row = answer_row(answer, i);
        double level = row[LINE_LEVEL].number;
        LogLine line = {
            .time = row[LINE_TIME].number / 1000,
            .level = LOG_UNKNOWN,
            .key = arena_strdup(arena, sql_value_text(&row[LINE_KEY])),
            .text = secrets_hide_long(arena, secrets, sql_value_text(&row[LINE_TEXT])),
        };
        if (level >= (int)LOG_DEBUG && level <= (int)LOG_CRITICAL)
            line.level = (LogLevel)level;
        if (line.level != LOG_DEBUG && line.level != LOG_INFO && alarming++ == 0)
            excerpt->whole_from = line.time;
        LIST_PUSH(arena, &excerpt->lines, line);
    }
    excerpt->is_cut = alarming >= MOST_ALARMING_LINES;
}

int logs_fetch(LogExcerpt *excerpt, Arena *arena, Server *server, const LogRequest *request,
               Error *error)
{
    Strings jobs = {0};
    if (isnan(request->from) || isnan(request->until))
        return 0;
    if (find_jobs(&jobs, server, request, error) < 0)
        return -1;
    if (!jobs.count)
        return 0;
    if (server_query(server, LINE_COLUMNS, lines_sql(&server->scratch, &jobs, request), error) < 0)
        return -1;
    read_lines(excerpt, arena, &server->transport->secrets, &server->answer);
    return 0;
}

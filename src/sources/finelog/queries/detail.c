#include "sources/finelog/queries/detail.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/logs.h"
#include "sources/finelog/queries/sql.h"

enum { SAMPLE_SHARD, SAMPLE_TIME, SAMPLE_BYTES, SAMPLE_COLUMNS };
enum { MOST_SAMPLED_SHARDS = 64 };

/* Seconds around the rows in which their log lines fall. */
#define LEAD 2
#define TRAIL 2
#define FAILURE_TRAIL 60

static int fetch_samples(MemorySamples *samples, Arena *arena, Server *server, const char *id,
                         const char *stage, const Strings *shards, Error *error)
{
    Arena *scratch = &server->scratch;
    if (!server->from[TABLE_WORKER] || !shards->count)
        return 0;
    const char *sql = arena_printf(
        scratch,
        "SELECT DISTINCT shard_idx, ts, mem_current_bytes FROM %s WHERE execution_id = %s "
        "AND stage_name = %s AND shard_idx IN (%s) AND mem_current_bytes > 0 "
        "ORDER BY shard_idx, ts, mem_current_bytes",
        server->from[TABLE_WORKER], sql_text(scratch, id), sql_text(scratch, stage),
        strings_join(scratch, shards, ", "));
    if (server_query(server, SAMPLE_COLUMNS, sql, error) < 0)
        return -1;
    for (size_t i = 0; i < server->answer.rows; i++) {
        const SqlValue *row = answer_row(&server->answer, i);
        MemorySample sample = {.time = row[SAMPLE_TIME].number, .bytes = row[SAMPLE_BYTES].number};
        if (sql_value_shard(&sample.shard, &row[SAMPLE_SHARD]))
            LIST_PUSH(arena, samples, sample);
    }
    return 0;
}

static int compare_most_telling(const void *left, const void *right)
{
    const Attempt *a = left, *b = right;
    if ((a->status == STATUS_FAILED) != (b->status == STATUS_FAILED))
        return a->status == STATUS_FAILED ? -1 : 1;
    double peak_a = fmax(a->mem_peak, 0), peak_b = fmax(b->mem_peak, 0);
    if (peak_a != peak_b)
        return peak_a > peak_b ? -1 : 1;
    return a->shard - b->shard;
}

/* A stopped stage can have thousands of shards in flight. */
static Strings failed_shards(Arena *arena, const Stage *stage)
{
    LIST(Attempt) unfinished = {0};
    LIST_EACH (attempt, &stage->attempts)
        if (attempt->status != STATUS_END)
            LIST_PUSH(arena, &unfinished, *attempt);
    LIST_SORT(&unfinished, compare_most_telling);
    Strings shards = {0};
    LIST_EACH (attempt, &unfinished)
        if (shards.count < MOST_SAMPLED_SHARDS)
            strings_add(arena, &shards, "%d", attempt->shard);
    return shards;
}

static bool is_failure(RunState state)
{
    return state == RUN_FAILED || state == RUN_STOPPED;
}

static double stage_start(const Stage *stage)
{
    double start = stage->has_row ? stage->row.time - fmax(stage->row.elapsed, 0) : NAN;
    LIST_EACH (attempt, &stage->attempts)
        start = fmin(start, attempt->started);
    return start;
}

/* A busy server may give up on its log, and the figures are whole without it. */
static int add_logs(Execution *execution, Server *server, double from, Error *error)
{
    Arena *arena = &execution->shared.arena;
    /* A lost worker is noticed minutes after its last row. */
    double trail = execution_state(execution) == RUN_STOPPED ? SILENCE_SECONDS : FAILURE_TRAIL;
    LogRequest request = {execution, from - LEAD, execution->updated + trail};
    LogExcerpt excerpt = {0};
    if (logs_fetch(&excerpt, arena, server, &request, error) < 0) {
        if (server->answer.refusal == REFUSAL_NONE)
            return -1;
        strings_add(arena, &execution->notes, "the log of %s is missing: %s", execution->id,
                    error->message);
    }
    if (excerpt.is_cut)
        strings_add(arena, &execution->notes, "the log of %s is long: lines before %s are left out",
                    execution->id, timestamp_short(excerpt.whole_from).text);
    execution->logs = excerpt.lines;
    return 0;
}

int detail_add_to_failure(Execution *execution, Server *server, Error *error)
{
    Arena *arena = &execution->shared.arena;
    double from = is_failure(execution_state(execution)) ? execution->updated : NAN;
    LIST_EACH (stage, &execution->stages) {
        /* Those that came with raw rows may be only a part of their shard's. */
        stage->samples = (MemorySamples){0};
        if (!is_failure(execution_stage_state(execution, stage)))
            continue;
        from = fmin(from, stage_start(stage));
        Strings shards = failed_shards(&server->scratch, stage);
        if (fetch_samples(&stage->samples, arena, server, execution->id, stage->name, &shards,
                          error) < 0)
            return -1;
    }
    return add_logs(execution, server, from, error) < 0 ? -1 : arena_check(arena, error);
}

int detail_of_shard(ShardDetail *detail, Server *server, const Execution *execution,
                    const Stage *stage, int shard, Error *error)
{
    Arena *arena = &detail->shared.arena;
    LogRequest request = {execution, NAN, NAN};
    LIST_EACH (attempt, &stage->attempts) {
        if (attempt->shard != shard)
            continue;
        double trail = attempt->status < STATUS_END ? SILENCE_SECONDS : TRAIL;
        request.from = fmin(request.from, attempt->started - LEAD);
        request.until = fmax(request.until, attempt->updated + trail);
    }
    Strings shards = {0};
    strings_add(&server->scratch, &shards, "%d", shard);
    LogExcerpt excerpt = {0};
    const char *id = execution->id;
    if (fetch_samples(&detail->samples, arena, server, id, stage->name, &shards, error) < 0 ||
        logs_fetch(&excerpt, arena, server, &request, error) < 0)
        return -1;
    detail->logs = excerpt.lines;
    return arena_check(arena, error);
}

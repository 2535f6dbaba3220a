#include "sources/finelog/queries/fetch.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/detail.h"
#include "sources/finelog/queries/earlier.h"
#include "sources/finelog/queries/schema.h"
#include "sources/finelog/queries/survey.h"

typedef struct Fetching {
    Load load;
    Shared *drafts;      /* holds the executions that will not be kept */
    Executions outlines; /* as the survey left them */
    Map outlines_by_id;
    Map sizes;
    Map reducers;
    Reduction fresh;   /* for the executions that no earlier load had */
    Reduction changed; /* for the others */
    Earlier earlier;
    Details details;
} Fetching;

static int read_outlines(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    if (row_set_finish(&fetching->outlines, fetching->drafts, &load->rows, NAN, error) < 0)
        return -1;
    for (size_t i = 0; i < fetching->outlines.count; i++) {
        const Execution *outline = fetching->outlines.items[i];
        map_put(load->arena, &fetching->outlines_by_id, outline->id, i);
        map_put(load->arena, &fetching->sizes, outline->id, outline_shards(outline));
        /* About every other stage reduces. */
        map_put(load->arena, &fetching->reducers, outline->id, outline_shards(outline) / 2);
    }
    return 0;
}

/* As much as is known of it before its worker rows come. NULL when memory runs out. */
static const Execution *outline_of(Fetching *fetching, const char *id)
{
    const Execution *final = watch_final(fetching->load.before, id);
    size_t index = map_get(&fetching->outlines_by_id, id);
    if (final)
        return final;
    if (index < fetching->outlines.count)
        return fetching->outlines.items[index];
    return execution_new_rowless(fetching->drafts, id);
}

/* Whether its attempts have to be asked for whole. */
static bool is_fresh(const Load *load, const char *id)
{
    if (watch_final(load->before, id) || load_open_before(load, id))
        return false;
    return map_get(&load->is_known, id) != MAP_MISSING;
}

static void ask_about_fresh(Fetching *fetching)
{
    Load *load = &fetching->load;
    Strings ids = {0};
    Executions outlines = {0}, unsettled = {0};
    LIST_EACH (watched, &load->watch->executions) {
        const Execution *outline =
            is_fresh(load, watched->id) ? outline_of(fetching, watched->id) : NULL;
        if (!outline)
            continue;
        LIST_PUSH(load->arena, &ids, watched->id);
        LIST_PUSH(load->arena, &outlines, outline);
        if (execution_state(outline) == RUN_STOPPED ||
            load->as_of - outline->updated < SILENCE_SECONDS)
            LIST_PUSH(load->arena, &unsettled, outline);
    }
    if (ids.count > 0)
        schema_expect_growth(load->batch.server);
    attempts_ask(&load->batch, &fetching->fresh, &ids);
    side_ask_inputs(&load->batch, &load->side, &ids, &fetching->reducers, 0);
    outlines_ask_early(&load->batch, &load->outlines, &ids);
    side_ask_events(&load->batch, &load->side, &outlines);
    side_ask_pulse(&load->batch, &load->side, &unsettled, load->as_of);
    side_ask_counters(&load->batch, &load->side, &outlines, NAN);
}

static double newest_seq(const Load *load, const char *id)
{
    size_t index = map_get(&load->newest_by_id, id);
    return index < load->newest_seq.count ? load->newest_seq.items[index] : 0;
}

static void ask_about_changed(Fetching *fetching)
{
    Load *load = &fetching->load;
    Strings ids = {0};
    Executions changed = {0};
    double shuffle_seq = INFINITY, asked = INFINITY;
    fetching->changed.since = INFINITY;
    LIST_EACH (watched, &load->watch->executions) {
        const Watched *before = load_open_before(load, watched->id);
        if (!before)
            continue;
        watched->worker_seq = before->worker_seq;
        watched->shuffle_seq = before->shuffle_seq;
        const Execution *outline = outline_of(fetching, watched->id);
        bool has_new_stage_row = outline && outline->updated > before->execution->updated;
        if (newest_seq(load, watched->id) <= before->worker_seq && !has_new_stage_row)
            continue;
        LIST_PUSH(load->arena, &ids, watched->id);
        LIST_PUSH(load->arena, &changed, before->execution);
        fetching->changed.since = fmin(fetching->changed.since, before->worker_seq);
        shuffle_seq = fmin(shuffle_seq, before->shuffle_seq);
        asked = fmin(asked, before->execution->as_of);
    }
    if (ids.count == 0)
        return;
    schema_expect_growth(load->batch.server);
    attempts_ask(&load->batch, &fetching->changed, &ids);
    side_ask_inputs(&load->batch, &load->side, &ids, NULL, shuffle_seq);
    side_ask_counters(&load->batch, &load->side, &changed, asked - SILENCE_SECONDS);
}

/* The same arms have the same history, which is fetched once. */
static void ask_about_earlier(Fetching *fetching)
{
    Load *load = &fetching->load;
    Executions baseline = {0}, all = {0};
    Map is_baseline = {0};
    LIST_EACH (id, &load->baseline)
        map_add(load->arena, &is_baseline, *id);
    LIST_EACH (watched, &load->watch->executions) {
        const Execution *outline = outline_of(fetching, watched->id);
        if (!outline)
            return;
        LIST_PUSH(load->arena, &all, outline);
        if (map_get(&is_baseline, watched->id) != MAP_MISSING)
            LIST_PUSH(load->arena, &baseline, outline);
    }
    earlier_plan(&fetching->earlier, load->arena, &baseline, &all);
    Watch *watch = load->watch;
    watch->history_key = fetching->earlier.key;
    if (load->before->history && load->before->history_key == watch->history_key) {
        watch->history = load->before->history;
        shared_hold(watch, watch->history);
    } else {
        earlier_ask_ids(&load->batch, &fetching->earlier);
    }
}

/* What did not come again is as it was. */
static void keep_unchanged(Fetching *fetching, const Execution *before)
{
    RowSet *rows = &fetching->load.rows;
    attempts_keep(&fetching->changed, before);
    LIST_EACH (stage, &before->stages)
        LIST_EACH (input, &stage->inputs)
            side_rows_add_input(&rows->side, &rows->arena,
                                (InputRow){before->id, stage->name, NAN, *input});
    LIST_EACH (counter, &before->counters)
        side_rows_add_counter(&rows->side, &rows->arena, (CounterRow){before->id, NAN, *counter});
}

static int fetch_attempts(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    fetching->fresh = (Reduction){&load->rows, load->arena, .watch = load->watch};
    fetching->changed = fetching->fresh;
    fetching->changed.replaces = true;
    fetching->fresh.sizes = &fetching->sizes;
    ask_about_fresh(fetching);
    ask_about_changed(fetching);
    if (load->wants->wants_history)
        ask_about_earlier(fetching);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    attempts_ask_tangled(&load->batch, &fetching->fresh);
    attempts_ask_tangled(&load->batch, &fetching->changed);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    LIST_EACH (watched, &load->watch->executions) {
        const Watched *before = load_open_before(load, watched->id);
        if (before)
            keep_unchanged(fetching, before->execution);
        /* A row that came between two parts may have been missed, though a later one was read. */
        if (load->batch.has_split_shards) {
            watched->worker_seq = newest_seq(load, watched->id);
            watched->shuffle_seq = 0;
        }
    }
    side_add_pulse(&load->side);
    return 0;
}

/* Nobody else can see the execution yet, so it may still change. */
static void take_execution(Fetching *fetching, Watched *watched, Execution *execution)
{
    Load *load = &fetching->load;
    if (!shared_hold(load->watch, execution))
        return;
    watched->execution = execution;
    /* Those that came with raw rows may be only a part of their shard's. */
    LIST_EACH (stage, &execution->stages)
        stage->samples = (MemorySamples){0};
    if (load->side.failure)
        strings_add(&execution->shared.arena, &execution->notes,
                    "zephyr.shuffle could not be read: %s", load->side.failure);

    Trouble trouble = detail_trouble(execution);
    const Watched *before = load_open_before(load, watched->id);
    watched->failures_key = trouble.key;
    bool may_have_new_lines = load->watch->alarm_seq > load->before->alarm_seq &&
                              trouble.until > load->as_of - SILENCE_SECONDS;
    if (before && before->failures_key == trouble.key && !may_have_new_lines)
        detail_keep(execution, before->execution);
    else
        detail_want(&fetching->details, execution);
}

static void add_waiting(Load *load, const WatchedJob *job)
{
    const char *id = job_waiting_id(job, load->as_of);
    Watched *watched = id ? watch_find(load->watch, id) : NULL;
    Execution *execution = watched ? execution_new_rowless(load->watch, id) : NULL;
    if (!execution)
        return;
    execution->as_of = load->as_of;
    execution->heard = fmax(execution->started, fmax(job->life.logged, job->life.alive));
    watched->execution = execution;
}

static int make_executions(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    Executions made = {0};
    if (row_set_finish(&made, fetching->drafts, &load->rows, load->as_of, error) < 0)
        return -1;
    row_set_free(&load->rows);
    LIST_EACH (watched, &load->watch->executions) {
        watched->execution = watch_final(load->before, watched->id);
        shared_hold(load->watch, watched->execution);
    }
    LIST_EACH (execution, &made) {
        Watched *watched = watch_find(load->watch, (*execution)->id);
        if (watched && !watched->execution)
            take_execution(fetching, watched, (Execution *)*execution);
    }
    LIST_EACH (job, &load->watch->jobs)
        add_waiting(load, job);
    return 0;
}

static int fetch_details(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    if (detail_ask(&load->batch, &fetching->details, error) < 0)
        return -1;
    earlier_ask_rows(&load->batch, &fetching->earlier);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    detail_finish(&fetching->details);
    LIST_EACH (watched, &load->watch->executions)
        if (watched->execution && arena_check(&watched->execution->shared.arena, error) < 0)
            return -1;
    if (!load->wants->wants_history || load->watch->history)
        return 0;
    Results *history = shared_new_held(load->watch, sizeof *history);
    if (!history)
        return error_no_memory(error);
    load->watch->history = history;
    earlier_ask_tangled(&load->batch, &fetching->earlier);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    return earlier_finish(history, &fetching->earlier, load->as_of, error);
}

static int run_steps(Fetching *fetching, bool only_finds, Error *error)
{
    Load *load = &fetching->load;
    load->outlines = (Outlines){&load->rows, .arena = load->arena};
    load->side = (SideTables){&load->rows, load->arena, .watch = load->watch};
    if (load->trusts_marks)
        load->watch->alarm_seq = load->before->alarm_seq;
    if (survey_run(load, error) < 0)
        return -1;
    if (!only_finds && (read_outlines(fetching, error) < 0 || fetch_attempts(fetching, error) < 0 ||
                        make_executions(fetching, error) < 0 || fetch_details(fetching, error) < 0))
        return -1;
    load->arena->failed |= fetching->drafts->arena.failed;
    return arena_check(&load->watch->shared.arena, error);
}

int fetch_watch(const Watch **out, Server *server, const FetchPlan *fetch, Error *error)
{
    static const Watch nothing;
    Fetching fetching = {
        .load = {.wants = fetch->wants,
                 .before = fetch->before ? fetch->before : &nothing,
                 .trusts_marks = fetch->trusts_marks,
                 .watch = SHARED_NEW(Watch),
                 .as_of = timestamp_now(),
                 .arena = &server->scratch,
                 .batch.server = server},
        .drafts = SHARED_NEW(Shared),
        .details.logs.server = server,
    };
    int status = fetching.load.watch && fetching.drafts
                     ? run_steps(&fetching, fetch->only_finds, error)
                     : error_no_memory(error);
    row_set_free(&fetching.load.rows);
    row_set_free(&fetching.earlier.rows);
    shared_release(fetching.drafts);
    if (status < 0)
        shared_release(fetching.load.watch);
    else
        *out = fetching.load.watch;
    return status;
}

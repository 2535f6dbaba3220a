#include "sources/finelog/queries/fetch.h"

#include "base/os/timestamp.h"
#include "sources/finelog/queries/detail.h"
#include "sources/finelog/queries/earlier.h"
#include "sources/finelog/queries/news.h"
#include "sources/finelog/queries/schema.h"
#include "sources/finelog/queries/survey.h"

typedef struct Fetching {
    Load load;
    Map attempt_counts; /* how many to expect of each execution */
    Map reducer_counts;
    Reduction fresh;   /* for the executions that no earlier load had */
    Reduction changed; /* for the others */
    Earlier earlier;
    Details details;
} Fetching;

static void ask_about_fresh(Fetching *fetching)
{
    Load *load = &fetching->load;
    Strings ids = {0};
    Executions outlines = {0}, unsettled = {0};
    LIST_EACH (watched, &load->watch->executions) {
        if (load_had(load, watched->id) || !map_has(&load->is_known, watched->id))
            continue;
        const Execution *outline = load_outline(load, watched->id);
        if (!outline)
            return;
        map_put(load->arena, &fetching->attempt_counts, watched->id, outline_shards(outline));
        /* About every other stage reduces. */
        map_put(load->arena, &fetching->reducer_counts, watched->id, outline_shards(outline) / 2);
        LIST_PUSH(load->arena, &ids, watched->id);
        LIST_PUSH(load->arena, &outlines, outline);
        if (execution_state(outline) == RUN_STOPPED ||
            load->as_of - outline->updated < SILENCE_SECONDS)
            LIST_PUSH(load->arena, &unsettled, outline);
    }
    if (ids.count > 0)
        schema_expect_growth(load->batch.server);
    fetching->fresh = (Reduction){&load->rows, load->arena, .sizes = &fetching->attempt_counts,
                                  .watch = load->watch};
    attempts_ask(&load->batch, &fetching->fresh, &ids);
    side_ask_inputs(&load->batch, &load->side, &ids, &fetching->reducer_counts, 0);
    outlines_ask_early(&load->batch, &load->outlines, &ids);
    side_ask_events(&load->batch, &load->side, &outlines);
    side_ask_pulse(&load->batch, &load->side, &unsettled, load->as_of);
    side_ask_counters(&load->batch, &load->side, &outlines, NAN);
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
        const Execution *outline = load_outline(load, watched->id);
        if (!outline)
            return;
        LIST_PUSH(load->arena, &all, outline);
        if (map_has(&is_baseline, watched->id))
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

static int fetch_attempts(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    ask_about_fresh(fetching);
    news_ask_rows(load, &fetching->changed);
    if (load->wants->wants_history)
        ask_about_earlier(fetching);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    attempts_ask_tangled(&load->batch, &fetching->fresh);
    attempts_ask_tangled(&load->batch, &fetching->changed);
    if (batch_run(&load->batch, error) < 0)
        return -1;
    news_keep_the_rest(load, &fetching->changed);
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

/* Where no execution failed, only Iris and the driver's log tell that the job did. */
static void add_death(Fetching *fetching, const WatchedJob *job)
{
    Load *load = &fetching->load;
    Watched *last = watch_find(load->watch, job->died_after);
    if (!last || !last->execution || load_final_before(load, last->id))
        return;
    Execution *execution = (Execution *)last->execution;
    Arena *arena = &execution->shared.arena;
    if (!execution_job_death(execution))
        LIST_PUSH(arena, &execution->events, task_event_copy(arena, job->death));
    LIST_EACH (id, &job->ids) {
        const Watched *other = watch_find(load->watch, *id);
        if (other && other->execution && execution_state(other->execution) == RUN_FAILED)
            return;
    }
    if (execution_state(execution) != RUN_RUNNING)
        detail_want_driver(&fetching->details, execution, job->death.time);
}

static int make_executions(Fetching *fetching, Error *error)
{
    Load *load = &fetching->load;
    Executions made = {0};
    if (row_set_finish(&made, load->drafts, &load->rows, load->as_of, error) < 0)
        return -1;
    row_set_free(&load->rows);
    LIST_EACH (watched, &load->watch->executions) {
        watched->execution = load_final_before(load, watched->id);
        shared_hold(load->watch, watched->execution);
    }
    LIST_EACH (execution, &made) {
        Watched *watched = watch_find(load->watch, (*execution)->id);
        if (watched && !watched->execution)
            take_execution(fetching, watched, (Execution *)*execution);
    }
    LIST_EACH (job, &load->watch->jobs) {
        add_waiting(load, job);
        if (job->died_after)
            add_death(fetching, job);
    }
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
    if (!only_finds && (fetch_attempts(fetching, error) < 0 ||
                        make_executions(fetching, error) < 0 || fetch_details(fetching, error) < 0))
        return -1;
    load->arena->failed |= load->drafts->arena.failed;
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
                 .batch.server = server,
                 .drafts = SHARED_NEW(Shared)},
        .details.logs.server = server,
    };
    int status = fetching.load.watch && fetching.load.drafts
                     ? run_steps(&fetching, fetch->only_finds, error)
                     : error_no_memory(error);
    row_set_free(&fetching.load.rows);
    row_set_free(&fetching.earlier.rows);
    shared_release(fetching.load.drafts);
    if (status < 0)
        shared_release(fetching.load.watch);
    else
        *out = fetching.load.watch;
    return status;
}

#include "view/panes/shard.h"

#include "base/os/timestamp.h"
#include "view/panes/small_table.h"

#include <math.h>
#include <string.h>

#define MOST_LISTED_SHARDS 50
#define MOST_PLOTTED_ATTEMPTS 6

static double measured(double bytes)
{
    return bytes > 0 ? bytes : NAN;
}

static void add_attempt_status(Table *table, const Shard *shard, const Attempt *attempt)
{
    bool is_last = attempt == &shard->attempts[shard->attempt_count - 1];
    if (attempt->status == STATUS_END)
        table_add_text(table, attempt == shard->result ? "done" : "discarded", MEANING_PLAIN);
    else if (attempt->status == STATUS_FAILED)
        table_add_text(table, "failed", MEANING_FAILURE);
    else if (is_last && (shard->state == SHARD_RUNNING || shard->state == SHARD_UNFINISHED))
        table_add_text(table, shard_state_name(shard->state), shard_state_meaning(shard->state));
    else
        table_add_text(table, "lost", MEANING_WARNING);
}

static void add_attempts(Pane *pane, const char *title, const Shard *shard)
{
    Table *table = pane_add_table(
        pane, title, ">attempt|status|>cpu|>mem_peak|>last reading|>items|>wall|>started");
    for (size_t i = 0; i < shard->attempt_count; i++) {
        const Attempt *attempt = &shard->attempts[i];
        table_add_number(table, (double)(i + 1), number_count);
        add_attempt_status(table, shard, attempt);
        table_add_number(table, attempt->cpu, number_seconds);
        table_add_number(table, measured(attempt->mem_peak), number_bytes);
        table_add_number(table, measured(attempt->mem_last), number_bytes);
        table_add_number(table, attempt->items, number_count);
        table_add_number(table, attempt->updated - attempt->started, number_seconds);
        table_add_number(table, attempt->started, timestamp_clock);
    }
}

/* Each attempt is a curve that starts at zero seconds. */
static void add_memory(Pane *pane, const char *title, const Settings *settings, const Shard *shard,
                       const MemorySamples *samples)
{
    Arena *arena = &pane->shared.arena;
    Chart chart = chart_new(CHART_LINE, UNIT_MEMORY);
    chart.x_label = "seconds";
    chart.marker = settings->mem_limit;
    chart.marker_label = "limit";
    size_t count = shard->attempt_count;
    for (size_t i = count > MOST_PLOTTED_ATTEMPTS ? count - MOST_PLOTTED_ATTEMPTS : 0; i < count;
         i++) {
        const Attempt *attempt = &shard->attempts[i];
        Doubles seconds = {0};
        Doubles bytes = {0};
        LIST_EACH (sample, samples) {
            if (sample->shard == shard->index && sample->time >= attempt->started &&
                sample->time <= attempt->updated &&
                LIST_PUSH(arena, &seconds, sample->time - attempt->started))
                LIST_PUSH(arena, &bytes, measured(sample->bytes));
        }
        Meaning meaning = attempt->status == STATUS_FAILED ? MEANING_FAILURE : MEANING_TREATMENT;
        chart_add_trace(&pane->shared.arena, &chart, arena_printf(arena, "attempt %zu", i + 1),
                        i + 1 == count ? meaning : MEANING_QUIET, seconds.items, bytes.items,
                        bytes.count);
    }
    pane_add_chart(pane, title, &chart);
}

static void add_execution(Pane *pane, const Execution *execution)
{
    pane_add_text(pane, NULL, MEANING_QUIET, "Execution %s%s%s", execution->id,
                  *execution->root_job ? " of job " : "", execution->root_job);
}

static void add_failed_shards(Pane *pane, const Shards *shards)
{
    Table *table = pane_add_table(pane, "Shards", ">shard|state|>attempts|>mem_peak|>last reading");
    for (size_t i = 0; i < shards->count && i < MOST_LISTED_SHARDS; i++) {
        const Shard *shard = &shards->items[i];
        table_add_figure(table, shard->index, arena_printf(&pane->shared.arena, "%d", shard->index),
                         MEANING_PLAIN);
        table_add_text(table, shard_state_name(shard->state), shard_state_meaning(shard->state));
        table_add_number(table, (double)shard->attempt_count, number_count);
        table_add_number(table, measured(shard->mem_peak), number_bytes);
        table_add_number(table, measured(shard->result->mem_last), number_bytes);
    }
    if (shards->count > MOST_LISTED_SHARDS)
        pane_add_text(pane, NULL, MEANING_QUIET, "%zu more shards are not listed here.",
                      shards->count - MOST_LISTED_SHARDS);
}

/* Sentences share a paragraph, which keeps the log near the top. A quoted line stands alone. */
static void add_evidence(Pane *pane, const Failure *failure)
{
    static const char says[] = "says: ";
    Arena *arena = &pane->shared.arena;
    Strings sentences = {0};
    Strings quotes = {0};
    LIST_EACH (text, &failure->evidence) {
        const char *quote = strstr(*text, says);
        if (!quote)
            LIST_PUSH(arena, &sentences, *text);
        else if (!strstr(failure->summary, quote + strlen(says)))
            LIST_PUSH(arena, &quotes, *text);
    }
    if (sentences.count)
        pane_add_text(pane, NULL, MEANING_PLAIN, "%s", strings_join(arena, &sentences, " "));
    pane_add_notes(pane, NULL, &quotes);
}

void describe_failure(Pane *pane, const Listing *listing, const Row *row)
{
    const Settings *settings = &listing->comparison->settings;
    const Failure *failure = row->item;
    Arena *arena = &pane->shared.arena;
    pane_add_text(pane, arena_printf(arena, "Likely cause: %s", cause_name(failure->cause)),
                  failure->is_abandoned ? MEANING_PLAIN : MEANING_FAILURE, "%s", failure->summary);
    add_evidence(pane, failure);
    if (failure->is_abandoned)
        pane_add_text(pane, NULL, MEANING_QUIET,
                      "The pipeline was run again, so this execution is in no sum.");
    add_execution(pane, failure->execution);
    if (failure->logs.count)
        pane_add_log(pane, "Log", &failure->logs, failure->error_line);
    else
        pane_add_text(pane, "Log", MEANING_QUIET, "The source has no log lines for this failure.");
    if (failure->shards.count > 1)
        add_failed_shards(pane, &failure->shards);
    if (failure->shards.count) {
        const Shard *shard = failure->shards.items;
        add_attempts(pane, arena_printf(arena, "Attempts at shard %d", shard->index), shard);
        add_memory(pane, arena_printf(arena, "Memory of shard %d", shard->index), settings, shard,
                   &shard->stage->samples);
    }
}

static void add_shard_log(Pane *pane, const Shard *shard, const ShardDetail *detail)
{
    Arena *arena = &pane->shared.arena;
    LogLines lines = {0};
    size_t error_line = detail ? triage_shard_logs(&lines, arena, &detail->logs, shard) : 0;
    if (!lines.count)
        error_line = triage_shard_logs(&lines, arena, &shard->execution->logs, shard);
    if (lines.count)
        pane_add_log(pane, "Log", &lines, error_line);
    else if (detail && detail->logs.count)
        pane_add_log(pane, "The job's log while it ran", &detail->logs, 0);
    else if (detail)
        pane_add_text(pane, "Log", MEANING_QUIET, "The source has no log lines for this shard.");
}

static const char *shard_title(Arena *arena, const Evidence *evidence, const Shard *shard)
{
    LIST_EACH (arm, &evidence->arms) {
        if (shard->trial >= arm->trials.count)
            continue;
        ShortText trial = {""};
        if (arm->trials.count > 1)
            trial = short_printf(", trial %zu", shard->trial + 1);
        LIST_EACH (execution, &arm->trials.items[shard->trial].executions)
            if (*execution == shard->execution)
                return arena_printf(arena, "shard %d of %s%s", shard->index, arm->name, trial.text);
    }
    return arena_printf(arena, "shard %d", shard->index);
}

static void add_shard(Pane *pane, const Comparison *comparison, const Shard *shard,
                      const ShardDetail *detail)
{
    pane->title = shard_title(&pane->shared.arena, comparison->evidence, shard);
    if (detail)
        shared_hold(pane, detail);
    bool has_failed = shard->state == SHARD_FAILED;
    add_attempts(pane, "Attempts", shard);
    add_execution(pane, shard->execution);
    if (has_failed)
        add_shard_log(pane, shard, detail);
    add_memory(pane, "Memory over time", &comparison->settings, shard,
               detail && detail->samples.count ? &detail->samples : &shard->stage->samples);
    if (!has_failed)
        add_shard_log(pane, shard, detail);
}

void describe_shard(Pane *pane, const Listing *listing, const Row *row)
{
    add_shard(pane, listing->comparison, row->item, NULL);
}

int pane_of_shard(const Pane **out, const Comparison *comparison, const Shard *shard,
                  const ShardDetail *detail, Error *error)
{
    Pane *pane = pane_new(comparison, "");
    if (!pane)
        return error_no_memory(error);
    add_shard(pane, comparison, shard, detail);
    return pane_finish(out, pane, error);
}

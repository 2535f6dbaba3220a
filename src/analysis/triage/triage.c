#include "analysis/triage/triage.h"

#include "analysis/triage/driver.h"
#include "analysis/triage/logs.h"
#include "analysis/triage/messages.h"
#include "base/os/timestamp.h"
#include "base/text/number.h"
#include "base/text/text.h"

/* A peak towers when it is this many times the median finished shard's, and above them all. */
#define TOWERING_FACTOR 2
/* An event names no shard. It is tied to one whose last row came at most this long before it. */
#define EVENT_DELAY_SECONDS 30

typedef struct Inquiry {
    Failure failure;
    Arena *arena;
    const StageRun *run;
    const Shard *culprit; /* NULL when no shard is known to have failed or fallen silent */
    Skew finished_peaks;
    double median_rows; /* that the finished reducers read */
    LogClues clues;
} Inquiry;

#define EVIDENCE(inquiry, ...)                                                                     \
    strings_add((inquiry)->arena, &(inquiry)->failure.evidence, __VA_ARGS__)

static int compare_suspects(const void *left, const void *right)
{
    const Shard *a = left;
    const Shard *b = right;
    if ((a->state == SHARD_UNFINISHED) != (b->state == SHARD_UNFINISHED))
        return a->state == SHARD_UNFINISHED ? 1 : -1;
    bool a_gave_up = a->failed_attempts >= MOST_SHARD_ERRORS;
    if (a_gave_up != (b->failed_attempts >= MOST_SHARD_ERRORS))
        return a_gave_up ? -1 : 1;
    if (a->attempt_count != b->attempt_count)
        return a->attempt_count > b->attempt_count ? -1 : 1;
    if (a->failed_attempts != b->failed_attempts)
        return a->failed_attempts > b->failed_attempts ? -1 : 1;
    double a_peak = fmax(a->mem_peak, 0);
    double b_peak = fmax(b->mem_peak, 0);
    if (a_peak != b_peak)
        return a_peak > b_peak ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void gather_shards(Inquiry *inquiry)
{
    Arena scratch = {0};
    Shards finished = {0};
    Shards *suspects = &inquiry->failure.shards;
    Shard shard;
    for (size_t cursor = 0; shard_next(&shard, inquiry->run, &cursor);) {
        if (shard.state == SHARD_DONE)
            LIST_PUSH(&scratch, &finished, shard);
        else
            LIST_PUSH(inquiry->arena, suspects, shard);
    }
    LIST_SORT(suspects, compare_suspects);
    inquiry->culprit = failure_culprit(&inquiry->failure);
    inquiry->finished_peaks = shards_skew(&scratch, &finished, peak_of_shard);
    inquiry->median_rows = shards_skew(&scratch, &finished, input_rows_of_shard).median;
    inquiry->arena->failed |= scratch.failed;
    arena_free(&scratch);
}

bool peak_towers(double peak, const Skew *finished)
{
    return peak > finished->worst && peak >= TOWERING_FACTOR * finished->median;
}

static bool fell_silent_before(const Shard *shard, double time)
{
    for (size_t i = 0; i < shard->attempt_count; i++) {
        double delay = time - shard->attempts[i].updated;
        if (shard->attempts[i].status < STATUS_END && delay >= 0 && delay <= EVENT_DELAY_SECONDS)
            return true;
    }
    return false;
}

const TaskEvent *event_of_memory(const Shard *shard)
{
    if (shard->lost_attempts == 0)
        return NULL;
    LIST_EACH (event, &shard->execution->events)
        if (fell_silent_before(shard, event->time) &&
            (names_memory(event->reason) || names_memory(event->message)))
            return event;
    return NULL;
}

static Cause find_cause(const Inquiry *inquiry)
{
    const Shard *culprit = inquiry->culprit;
    const LogClues *clues = &inquiry->clues;
    /* A stage that lost its FAILED row is told from a stopped one by the shard that gave up. */
    bool gave_up = culprit && culprit->failed_attempts >= MOST_SHARD_ERRORS;
    if (inquiry->failure.verdict == VERDICT_STOPPED && !gave_up)
        return clues->waiting ? CAUSE_LOST_WORKERS : CAUSE_COORDINATOR_GONE;
    if (clues->memory)
        return CAUSE_MEMORY;
    if (culprit &&
        (peak_towers(culprit->mem_peak, &inquiry->finished_peaks) || event_of_memory(culprit)))
        return CAUSE_MEMORY;
    if (gave_up || clues->gave_up)
        return CAUSE_SHARD_ERROR;
    if (!culprit)
        return clues->lost_workers ? CAUSE_LOST_WORKERS : CAUSE_UNKNOWN;
    if (culprit->failed_attempts < culprit->lost_attempts || clues->lost_workers)
        return CAUSE_LOST_WORKERS;
    return CAUSE_SHARD_ERROR;
}

static const char *times(Arena *arena, size_t count)
{
    return count == 1 ? "once" : arena_printf(arena, "%zu times", count);
}

static const char *summarize(const Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    const Shard *culprit = inquiry->culprit;
    const LogClues *clues = &inquiry->clues;
    Cause cause = inquiry->failure.cause;
    size_t count = inquiry->failure.shards.count;
    if (cause == CAUSE_COORDINATOR_GONE)
        return arena_printf(
            arena, "no stage row, and %zu shard%s fell silent after %s had finished", count,
            text_plural(count), number_count(inquiry->run->tally.shards_done).text);
    if (cause == CAUSE_LOST_WORKERS && inquiry->failure.verdict == VERDICT_STOPPED)
        return "every worker was lost, and the coordinator was waiting for more";
    if (!culprit || (cause == CAUSE_LOST_WORKERS && culprit->lost_attempts == 0)) {
        const char *lines[] = {[CAUSE_UNKNOWN] = clues->exception,
                               [CAUSE_SHARD_ERROR] =
                                   clues->exception ? clues->exception : clues->gave_up,
                               [CAUSE_MEMORY] = clues->memory,
                               [CAUSE_LOST_WORKERS] = clues->lost_workers};
        return lines[cause] ? lines[cause] : "the stage failed, and no row or log line says why";
    }
    if (cause == CAUSE_LOST_WORKERS)
        return arena_printf(arena, "shard %d lost its worker %s", culprit->index,
                            times(arena, culprit->lost_attempts));
    if (cause == CAUSE_MEMORY)
        return arena_printf(arena, "shard %d ran out of memory in %zu attempt%s, at a peak of %s",
                            culprit->index, culprit->attempt_count,
                            text_plural(culprit->attempt_count),
                            number_bytes(culprit->mem_peak).text);
    size_t failures = culprit->failed_attempts ? culprit->failed_attempts : culprit->attempt_count;
    return arena_printf(arena, "shard %d failed %s%s%s", culprit->index, times(arena, failures),
                        clues->exception ? ": " : "", clues->exception ? clues->exception : "");
}

static void cite_shards(Inquiry *inquiry)
{
    const Shard *culprit = inquiry->culprit;
    if (!culprit) {
        EVIDENCE(inquiry, "No worker row shows a shard that failed or fell silent.");
        return;
    }
    EVIDENCE(inquiry, "Shard %d had %zu attempt%s: %u FAILED, and %u stopped without a final row.",
             culprit->index, culprit->attempt_count, text_plural(culprit->attempt_count),
             culprit->failed_attempts, culprit->lost_attempts);
    if (culprit->result->mem_last > 0)
        EVIDENCE(inquiry, "Its last memory reading was %s.",
                 number_bytes(culprit->result->mem_last).text);
    if (!isnan(culprit->mem_peak) && !isnan(inquiry->finished_peaks.worst))
        EVIDENCE(inquiry, "It peaked at %s; no shard that finished went over %s.",
                 number_bytes(culprit->mem_peak).text,
                 number_bytes(inquiry->finished_peaks.worst).text);
    double rows = input_rows_of_shard(culprit);
    if (inquiry->median_rows > 0 && rows >= NOTABLE_SKEW_FACTOR * inquiry->median_rows)
        EVIDENCE(inquiry, "It got %.0f times the median's rows (%s).", rows / inquiry->median_rows,
                 number_count(rows).text);
    const TaskEvent *event = event_of_memory(culprit);
    if (event)
        EVIDENCE(inquiry, "As it fell silent, Iris reported %s for %s.", event->reason,
                 event->task);
    size_t others = inquiry->failure.shards.count - 1;
    if (others > 0)
        EVIDENCE(inquiry, "%zu other shard%s began and did not finish.", others,
                 text_plural(others));
}

static void cite_log(Inquiry *inquiry)
{
    const LogClues *clues = &inquiry->clues;
    const char *lines[] = {clues->memory, clues->exception, clues->gave_up, clues->lost_workers,
                           clues->waiting};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i])
            EVIDENCE(inquiry, "The log says: %s", lines[i]);
    if (inquiry->failure.logs.count == 0)
        EVIDENCE(inquiry, "No log lines were found for it.");
    if (clues->lines_left_out > 0)
        EVIDENCE(inquiry, "%zu log lines further from the error are left out.",
                 clues->lines_left_out);
}

static void cite_stage(Inquiry *inquiry)
{
    const Execution *execution = inquiry->failure.execution;
    if (inquiry->failure.is_abandoned)
        EVIDENCE(inquiry, "The pipeline was run again, so this execution is in no sum.");
    if (inquiry->failure.verdict == VERDICT_FAILED)
        EVIDENCE(inquiry, "The coordinator wrote a FAILED row.");
    else if (isnan(execution->updated))
        EVIDENCE(inquiry, "The coordinator wrote no stage row.");
    else
        EVIDENCE(inquiry, "The coordinator wrote no stage row, and nothing came after %s UTC.",
                 timestamp_short(execution->updated).text);
}

static Failure triage_stage(Arena *arena, const ExecutionRun *run, const StageRun *stage)
{
    Inquiry inquiry = {
        .failure = {.id = arena_printf(arena, "failure/%s/%zu/%s/%s", side_name(run->side),
                                       run->trial, run->execution->id, stage->name),
                    .side = run->side,
                    .execution = run->execution,
                    .stage = stage->name,
                    .verdict =
                        stage->tally.progress == PROGRESS_FAILED ? VERDICT_FAILED : VERDICT_STOPPED,
                    .is_abandoned = run->is_abandoned},
        .arena = arena,
        .run = stage,
    };
    gather_shards(&inquiry);
    inquiry.clues = triage_read_log(&inquiry.failure, arena, stage->stage);
    inquiry.failure.exception = inquiry.clues.exception;
    inquiry.failure.cause = find_cause(&inquiry);
    inquiry.failure.summary = summarize(&inquiry);
    cite_stage(&inquiry);
    cite_shards(&inquiry);
    cite_log(&inquiry);
    return inquiry.failure;
}

static void triage_some(Failures *failures, Arena *arena, const ExecutionRuns *runs, Side side,
                        bool is_abandoned)
{
    LIST_EACH (run, runs) {
        if (run->side != side || run->is_abandoned != is_abandoned)
            continue;
        LIST_EACH (stage, &run->stages)
            if (stage->tally.progress >= PROGRESS_STOPPED)
                LIST_PUSH(arena, failures, triage_stage(arena, run, stage));
    }
}

Failures triage_failures(Arena *arena, const ExecutionRuns *runs)
{
    Failures failures = {0};
    triage_some(&failures, arena, runs, SIDE_TREATMENT, false);
    driver_add_failures(&failures, arena, runs, SIDE_TREATMENT);
    triage_some(&failures, arena, runs, SIDE_BASELINE, false);
    driver_add_failures(&failures, arena, runs, SIDE_BASELINE);
    triage_some(&failures, arena, runs, SIDE_TREATMENT, true);
    triage_some(&failures, arena, runs, SIDE_BASELINE, true);
    return failures;
}

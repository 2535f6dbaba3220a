#include "analysis/triage/logs.h"

#include "analysis/triage/messages.h"
#include "analysis/triage/records.h"
#include "base/text/text.h"

#include <string.h>

#define MOST_FAILURE_LINES 500
/* Shown when nothing in the log stands out, or when it just ends. */
#define LAST_LINES 20

size_t triage_shard_logs(LogLines *out, Arena *arena, const LogLines *logs, const Shard *shard)
{
    *out = (LogLines){0};
    LogRecords records =
        records_open(logs, shard->execution, shard->attempts, shard->attempt_count, NULL);
    if (shard->state == SHARD_DONE)
        records.until -= LOG_SECONDS_AFTER - LOG_SECONDS_BEFORE;
    while (records_next(&records))
        if (records.record.shard == shard->index)
            records_keep(&records, true);
    return records_close(out, arena, &records);
}

/* A shard that finished, or was still at work, did not bring the stage down, whatever it logged. */
static bool is_suspect(const Failure *failure, int shard)
{
    LIST_EACH (suspect, &failure->shards)
        if (suspect->index == shard)
            return suspect->state != SHARD_UNFINISHED;
    return !failure_culprit(failure);
}

static void collect_clues(LogClues *clues, Rank *exception_rank, const LogRecords *records)
{
    LIST_EACH (index, &records->record.lines) {
        const char *text = records->log->items[*index].text;
        Rank rank = records->ranks[*index];
        if (rank < RANK_TROUBLE)
            continue;
        if (names_memory(text))
            clues->memory = text;
        if (names_lost_workers(text))
            clues->lost_workers = text;
        else if (names_giving_up(text) && !clues->gave_up)
            clues->gave_up = text;
        if ((rank == RANK_EXCEPTION || rank == RANK_OWN_EXCEPTION) && rank >= *exception_rank) {
            *exception_rank = rank;
            clues->exception = text;
        }
    }
}

/* Another task's line may stand between two frames. */
static bool is_inside_traceback(const LogLines *logs, size_t index)
{
    const char *text = logs->items[index].text;
    if (index == 0 || text_starts_with(text, "Traceback ("))
        return false;
    if (line_is_indented(text))
        return true;
    if (!line_is_indented(logs->items[index - 1].text))
        return false;
    return is_exception(text, true) ||
           (index + 1 < logs->count && line_is_indented(logs->items[index + 1].text));
}

size_t log_excerpt_start(const LogLines *logs, size_t first)
{
    while (first < logs->count && is_inside_traceback(logs, first))
        first--;
    return first;
}

static void keep_last_lines(LogRecords *records)
{
    size_t kept = 0;
    for (size_t i = records->log->count; records->ranks && i-- > 0;) {
        if (kept >= LAST_LINES && !is_inside_traceback(records->log, i + 1))
            break;
        if (records->ranks[i] < RANK_SKIPPED || log_line_names_other(&records->owners, i))
            continue;
        if (records->ranks[i] < RANK_CONTEXT)
            records->ranks[i] = kept == 0 ? RANK_TROUBLE : RANK_CONTEXT;
        kept++;
    }
}

/* Keeps the error line, and mostly what leads up to it. Returns how many lines went. */
static size_t trim(Failure *failure)
{
    size_t count = failure->logs.count;
    if (count <= MOST_FAILURE_LINES)
        return 0;
    size_t end = failure->error_line + LAST_LINES;
    if (end > count)
        end = count;
    size_t first = end > MOST_FAILURE_LINES ? end - MOST_FAILURE_LINES : 0;
    end = first + MOST_FAILURE_LINES;
    first = log_excerpt_start(&failure->logs, first);
    memmove(failure->logs.items, failure->logs.items + first, (end - first) * sizeof(LogLine));
    failure->logs.count = end - first;
    failure->error_line -= first;
    return count - failure->logs.count;
}

/* The coordinator misses its workers only after a while, so this looks past the usual window. */
static const char *find_waiting(LogRecords *records)
{
    const char *found = NULL;
    for (size_t i = 0; records->ranks && i < records->log->count; i++) {
        const LogLine *line = &records->log->items[i];
        if (line->time > records->until && names_waiting(line->text) &&
            !log_line_names_other(&records->owners, i))
            found = line->text;
    }
    return found;
}

LogClues triage_read_log(Failure *failure, Arena *arena, const Stage *stage)
{
    LogRecords records =
        records_open(&failure->execution->logs, failure->execution, stage->attempts.items,
                     stage->attempts.count, stage->has_row ? &stage->row : NULL);
    int culprit = failure_culprit(failure) ? failure_culprit(failure)->index : NO_SHARD;
    LogClues clues = {.waiting = find_waiting(&records)};
    Rank exception_rank = RANK_UNSEEN;
    bool found_trouble = false;
    while (records_next(&records)) {
        const LogRecord *record = &records.record;
        bool has_shard = record->shard != NO_SHARD;
        bool is_own = has_shard && (record->shard == culprit || culprit == NO_SHARD);
        bool is_relevant = record->is_trouble && (!has_shard || is_suspect(failure, record->shard));
        if (!is_relevant && !(has_shard && record->shard == culprit))
            continue;
        records_keep(&records, is_own);
        collect_clues(&clues, &exception_rank, &records);
        found_trouble |= record->is_trouble;
    }
    if (!found_trouble || failure->verdict == VERDICT_STOPPED)
        keep_last_lines(&records);
    failure->error_line = records_close(&failure->logs, arena, &records);
    clues.lines_left_out = trim(failure);
    return clues;
}

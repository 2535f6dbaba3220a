/*
 * A log is read as records: a line together with the
 * traceback that follows it, which other tasks' lines may interrupt.
 */
#include "analysis/triage/logs.h"

#include "analysis/triage/messages.h"
#include "analysis/triage/owners.h"
#include "base/text/text.h"

#include <string.h>

/* Logs and rows come from different clocks, and a failure is logged after its row. */
#define SECONDS_BEFORE 2
#define SECONDS_AFTER 60
#define MOST_INTERRUPTING_LINES 50
#define MOST_FAILURE_LINES 500
/* Shown when nothing in the log stands out, or when it just ends. */
#define LAST_LINES 20

/* How well a line names the error. The last of the best is chosen. */
typedef enum Rank {
    RANK_UNSEEN,
    RANK_FOREIGN,
    RANK_SKIPPED,
    RANK_CONTEXT,
    RANK_TROUBLE,
    RANK_EXCEPTION,
    RANK_MEMORY,
    RANK_OWN_EXCEPTION,
} Rank;

typedef struct LogRecord {
    LIST(size_t) lines;
    int shard; /* the one that it is about */
    bool is_trouble;
} LogRecord;

typedef struct LogReader {
    Arena scratch;
    const LogLines *log;
    LogOwners owners;
    double from;
    double until;
    size_t next;
    Rank *ranks; /* one a line */
    LogRecord record;
} LogReader;

static bool is_indented(const char *text)
{
    return text[0] == ' ' || text[0] == '\t';
}

static bool continues_record(const char *text, bool follows_frame)
{
    static const char *const OPENINGS[] = {"Traceback (", "Last error:", "--- ", "During handling",
                                           "The above exception"};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts_with(text, OPENINGS[i]))
            return true;
    return !text[0] || is_indented(text) || is_exception(text, follows_frame);
}

static void take_line(LogReader *reader, size_t index)
{
    const LogLine *line = &reader->log->items[index];
    LogRecord *record = &reader->record;
    reader->ranks[index] = RANK_SKIPPED;
    LIST_PUSH(&reader->scratch, &record->lines, index);
    record->is_trouble |= line_is_trouble(line);
    if (record->shard == NO_SHARD && !is_indented(line->text))
        record->shard = shard_named_in(line->text);
}

static void read_record(LogReader *reader, size_t first)
{
    const LogLine *lines = reader->log->items;
    reader->record.lines.count = 0;
    reader->record.shard = NO_SHARD;
    reader->record.is_trouble = false;
    take_line(reader, first);
    /* A routine line has no traceback, though one may happen to follow it. */
    if (lines[first].level == LOG_INFO || lines[first].level == LOG_DEBUG)
        return;
    size_t last = first;
    for (size_t i = first + 1; i < reader->log->count && i - last <= MOST_INTERRUPTING_LINES; i++) {
        if (reader->ranks[i] != RANK_UNSEEN || strcmp(lines[i].key, lines[first].key) != 0)
            continue;
        bool follows_frame = is_indented(lines[last].text);
        if (continues_record(lines[i].text, follows_frame))
            take_line(reader, last = i);
        else if (!follows_frame)
            break;
    }
}

static bool is_in_window(const LogReader *reader, const LogLine *line)
{
    return !(line->time < reader->from - SECONDS_BEFORE) &&
           !(line->time > reader->until + SECONDS_AFTER);
}

/* Moves to the execution's next record within the window. False after the last. */
static bool next_record(LogReader *reader)
{
    for (; reader->ranks && reader->next < reader->log->count; reader->next++) {
        const LogLine *line = &reader->log->items[reader->next];
        if (reader->ranks[reader->next] != RANK_UNSEEN || !is_in_window(reader, line))
            continue;
        read_record(reader, reader->next);
        const LogRecord *record = &reader->record;
        if (!log_record_is_of_other(&reader->owners, reader->next, record->shard,
                                    record->is_trouble))
            return true;
        LIST_EACH (index, &record->lines)
            reader->ranks[*index] = RANK_FOREIGN;
    }
    return false;
}

/* `row` is the stage's, or NULL. */
static LogReader reader_open(const LogLines *log, const Execution *execution,
                             const Attempt *attempts, size_t count, const StageRow *row)
{
    LogReader reader = {.log = log, .from = NAN, .until = NAN};
    for (size_t i = 0; i < count; i++) {
        reader.from = fmin(reader.from, attempts[i].started);
        reader.until = fmax(reader.until, attempts[i].updated);
    }
    if (row) {
        reader.from = fmin(reader.from, row->time - row->elapsed);
        reader.until = fmax(reader.until, row->time);
    }
    reader.owners = log_owners_read(&reader.scratch, log, execution->id, reader.from, reader.until);
    if (reader.owners.mentions)
        reader.ranks = ARENA_NEW(&reader.scratch, Rank, log->count + 1);
    return reader;
}

static void keep_record(LogReader *reader, bool is_own)
{
    bool follows_frame = false;
    LIST_EACH (index, &reader->record.lines) {
        const LogLine *line = &reader->log->items[*index];
        Rank rank = RANK_CONTEXT;
        if (line_is_trouble(line) && !is_indented(line->text) && line->text[0])
            rank = RANK_TROUBLE;
        /* Zephyr's own exception only wraps the shard's. */
        if (is_exception(line->text, follows_frame))
            rank = is_own && !names_giving_up(line->text) ? RANK_OWN_EXCEPTION : RANK_EXCEPTION;
        if (rank != RANK_CONTEXT && rank < RANK_MEMORY && names_memory(line->text))
            rank = RANK_MEMORY;
        reader->ranks[*index] = rank;
        follows_frame = is_indented(line->text);
    }
}

/* Copies the lines that were kept, and returns the place of the best among them. */
static size_t reader_close(LogLines *out, Arena *arena, LogReader *reader)
{
    size_t best = 0;
    Rank highest = RANK_TROUBLE;
    for (size_t i = 0; reader->ranks && i < reader->log->count; i++) {
        if (reader->ranks[i] < RANK_CONTEXT || !LIST_PUSH(arena, out, reader->log->items[i]))
            continue;
        if (reader->ranks[i] >= highest) {
            highest = reader->ranks[i];
            best = out->count - 1;
        }
    }
    arena->failed |= reader->scratch.failed;
    arena_free(&reader->scratch);
    return best;
}

size_t triage_shard_logs(LogLines *out, Arena *arena, const LogLines *logs, const Shard *shard)
{
    *out = (LogLines){0};
    LogReader reader =
        reader_open(logs, shard->execution, shard->attempts, shard->attempt_count, NULL);
    if (shard->state == SHARD_DONE)
        reader.until -= SECONDS_AFTER - SECONDS_BEFORE;
    while (next_record(&reader))
        if (reader.record.shard == shard->index)
            keep_record(&reader, true);
    return reader_close(out, arena, &reader);
}

/* A shard that finished, or was still at work, did not bring the stage down, whatever it logged. */
static bool is_suspect(const Failure *failure, int shard)
{
    LIST_EACH (suspect, &failure->shards)
        if (suspect->index == shard)
            return suspect->state != SHARD_UNFINISHED;
    return !failure_culprit(failure);
}

static void collect_clues(LogClues *clues, Rank *exception_rank, const LogReader *reader)
{
    LIST_EACH (index, &reader->record.lines) {
        const char *text = reader->log->items[*index].text;
        Rank rank = reader->ranks[*index];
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
    if (is_indented(text))
        return true;
    if (!is_indented(logs->items[index - 1].text))
        return false;
    return is_exception(text, true) ||
           (index + 1 < logs->count && is_indented(logs->items[index + 1].text));
}

size_t log_excerpt_start(const LogLines *logs, size_t first)
{
    while (first < logs->count && is_inside_traceback(logs, first))
        first--;
    return first;
}

static void keep_last_lines(LogReader *reader)
{
    size_t kept = 0;
    for (size_t i = reader->log->count; reader->ranks && i-- > 0;) {
        if (kept >= LAST_LINES && !is_inside_traceback(reader->log, i + 1))
            break;
        if (reader->ranks[i] < RANK_SKIPPED || log_line_names_other(&reader->owners, i))
            continue;
        if (reader->ranks[i] < RANK_CONTEXT)
            reader->ranks[i] = kept == 0 ? RANK_TROUBLE : RANK_CONTEXT;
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
static const char *find_waiting(LogReader *reader)
{
    const char *found = NULL;
    for (size_t i = 0; reader->ranks && i < reader->log->count; i++) {
        const LogLine *line = &reader->log->items[i];
        if (line->time > reader->until && names_waiting(line->text) &&
            !log_line_names_other(&reader->owners, i))
            found = line->text;
    }
    return found;
}

LogClues triage_read_log(Failure *failure, Arena *arena, const Stage *stage)
{
    LogReader reader =
        reader_open(&failure->execution->logs, failure->execution, stage->attempts.items,
                    stage->attempts.count, stage->has_row ? &stage->row : NULL);
    int culprit = failure_culprit(failure) ? failure_culprit(failure)->index : NO_SHARD;
    LogClues clues = {.waiting = find_waiting(&reader)};
    Rank exception_rank = RANK_UNSEEN;
    bool found_trouble = false;
    while (next_record(&reader)) {
        const LogRecord *record = &reader.record;
        bool has_shard = record->shard != NO_SHARD;
        bool is_own = has_shard && (record->shard == culprit || culprit == NO_SHARD);
        bool is_relevant = record->is_trouble && (!has_shard || is_suspect(failure, record->shard));
        if (!is_relevant && !(has_shard && record->shard == culprit))
            continue;
        keep_record(&reader, is_own);
        collect_clues(&clues, &exception_rank, &reader);
        found_trouble |= record->is_trouble;
    }
    if (!found_trouble || failure->verdict == VERDICT_STOPPED)
        keep_last_lines(&reader);
    failure->error_line = reader_close(&failure->logs, arena, &reader);
    clues.lines_left_out = trim(failure);
    return clues;
}

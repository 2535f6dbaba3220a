#include "analysis/triage/records.h"

#include "analysis/triage/messages.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

#define MOST_INTERRUPTING_LINES 50

static bool continues_record(const char *text, bool follows_frame)
{
    static const char *const OPENINGS[] = {"Traceback (", "Last error:", "--- ", "During handling",
                                           "The above exception"};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (text_starts_with(text, OPENINGS[i]))
            return true;
    return !text[0] || line_is_indented(text) || is_exception(text, follows_frame);
}

static void take_line(LogRecords *records, size_t index)
{
    const LogLine *line = &records->log->items[index];
    LogRecord *record = &records->record;
    records->ranks[index] = RANK_SKIPPED;
    LIST_PUSH(&records->scratch, &record->lines, index);
    record->is_trouble |= line_is_trouble(line);
    if (record->shard == NO_SHARD && !line_is_indented(line->text))
        record->shard = shard_named_in(line->text);
}

static void read_record(LogRecords *records, size_t first)
{
    const LogLine *lines = records->log->items;
    records->record.lines.count = 0;
    records->record.shard = NO_SHARD;
    records->record.is_trouble = false;
    take_line(records, first);
    /* A routine line has no traceback, though one may happen to follow it. */
    if (lines[first].level == LOG_INFO || lines[first].level == LOG_DEBUG)
        return;
    size_t last = first;
    for (size_t i = first + 1; i < records->log->count && i - last <= MOST_INTERRUPTING_LINES;
         i++) {
        if (records->ranks[i] != RANK_UNSEEN || strcmp(lines[i].key, lines[first].key) != 0)
            continue;
        bool follows_frame = line_is_indented(lines[last].text);
        if (continues_record(lines[i].text, follows_frame))
            take_line(records, last = i);
        else if (!follows_frame)
            break;
    }
}

static bool is_in_window(const LogRecords *records, const LogLine *line)
{
    return !(line->time < records->from - LOG_SECONDS_BEFORE) &&
           !(line->time > records->until + LOG_SECONDS_AFTER);
}

bool records_next(LogRecords *records)
{
    for (; records->ranks && records->next < records->log->count; records->next++) {
        const LogLine *line = &records->log->items[records->next];
        if (records->ranks[records->next] != RANK_UNSEEN || !is_in_window(records, line))
            continue;
        read_record(records, records->next);
        const LogRecord *record = &records->record;
        if (!log_record_is_of_other(&records->owners, records->next, record->shard,
                                    record->is_trouble))
            return true;
        LIST_EACH (index, &record->lines)
            records->ranks[*index] = RANK_FOREIGN;
    }
    return false;
}

LogRecords records_open(const LogLines *log, const Execution *execution, const Attempt *attempts,
                        size_t count, const StageRow *row)
{
    LogRecords records = {.log = log, .from = NAN, .until = NAN};
    for (size_t i = 0; i < count; i++) {
        records.from = fmin(records.from, attempts[i].started);
        records.until = fmax(records.until, attempts[i].updated);
    }
    if (row) {
        records.from = fmin(records.from, row->time - row->elapsed);
        records.until = fmax(records.until, row->time);
    }
    records.owners =
        log_owners_read(&records.scratch, log, execution->id, records.from, records.until);
    if (records.owners.mentions)
        records.ranks = ARENA_NEW(&records.scratch, Rank, log->count + 1);
    return records;
}

void records_keep(LogRecords *records, bool is_own)
{
    bool follows_frame = false;
    LIST_EACH (index, &records->record.lines) {
        const LogLine *line = &records->log->items[*index];
        Rank rank = RANK_CONTEXT;
        if (line_is_trouble(line) && !line_is_indented(line->text) && line->text[0])
            rank = RANK_TROUBLE;
        /* Zephyr's own exception only wraps the shard's. */
        if (is_exception(line->text, follows_frame))
            rank = is_own && !names_giving_up(line->text) ? RANK_OWN_EXCEPTION : RANK_EXCEPTION;
        if (rank != RANK_CONTEXT && rank < RANK_MEMORY && names_memory(line->text))
            rank = RANK_MEMORY;
        records->ranks[*index] = rank;
        follows_frame = line_is_indented(line->text);
    }
}

size_t records_close(LogLines *out, Arena *arena, LogRecords *records)
{
    size_t best = 0;
    Rank highest = RANK_TROUBLE;
    for (size_t i = 0; records->ranks && i < records->log->count; i++) {
        if (records->ranks[i] < RANK_CONTEXT || !LIST_PUSH(arena, out, records->log->items[i]))
            continue;
        if (records->ranks[i] >= highest) {
            highest = records->ranks[i];
            best = out->count - 1;
        }
    }
    arena->failed |= records->scratch.failed;
    arena_free(&records->scratch);
    return best;
}

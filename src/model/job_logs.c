/* Log keys name jobs, not executions, so a line is placed by its key, its time and the ids in it.
 */
#include "model/pending.h"

#define LEAD_SECONDS 10
#define TRAIL_SECONDS 60

typedef struct KeyedLine {
    LogLine line;
    size_t owner; /* the execution that its text names, or MAP_MISSING */
} KeyedLine;

typedef struct LogKey {
    const char *name;
    LIST(KeyedLine) lines;
    Map named_ids;
} LogKey;

/* The lines' text, which executions that ran side by side share. */
typedef struct LogStore {
    Shared shared;
} LogStore;

typedef struct LogIndex {
    Arena scratch;
    LogStore *store;
    Map by_id;
    Map by_key;
    LIST(LogKey) keys;
} LogIndex;

typedef struct OrderedLine {
    LogLine line;
    size_t arrival;
} OrderedLine;

static int compare_lines(const void *left, const void *right)
{
    const OrderedLine *a = left, *b = right;
    int order = compare_figures(a->line.time, b->line.time);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void job_logs_sort(LogLines *lines, Arena *arena)
{
    Arena scratch = {0};
    OrderedLine *ordered = ARENA_NEW(&scratch, OrderedLine, lines->count);
    if (ordered) {
        for (size_t i = 0; i < lines->count; i++)
            ordered[i] = (OrderedLine){lines->items[i], i};
        list_sort(ordered, lines->count, sizeof *ordered, compare_lines);
        for (size_t i = 0; i < lines->count; i++)
            lines->items[i] = ordered[i].line;
    }
    arena->failed |= scratch.failed;
    arena_free(&scratch);
}

static LogKey *find_key(LogIndex *index, const char *name)
{
    size_t position = map_get(&index->by_key, name);
    if (position != MAP_MISSING)
        return &index->keys.items[position];
    LogKey key = {.name = arena_strdup(&index->store->shared.arena, name)};
    if (!LIST_PUSH(&index->scratch, &index->keys, key))
        return NULL;
    map_put(&index->scratch, &index->by_key, key.name, index->keys.count - 1);
    return LIST_LAST(&index->keys);
}

static void index_line(LogIndex *index, const LogLine *line)
{
    LogKey *key = find_key(index, line->key);
    if (!key)
        return;
    KeyedLine keyed = {*line, MAP_MISSING};
    keyed.line.key = key->name;
    keyed.line.text = arena_strdup(&index->store->shared.arena, line->text);
    size_t length;
    const char *id = execution_next_id(line->text, &length);
    if (id) {
        id = arena_strndup(&index->scratch, id, length);
        keyed.owner = map_get(&index->by_id, id);
        map_put(&index->scratch, &key->named_ids, id, 0);
    }
    LIST_PUSH(&index->scratch, &key->lines, keyed);
}

static bool fits_key(const Execution *execution, const LogKey *key)
{
    return log_key_is_of_job(key->name, execution->coordinator_job) ||
           map_get(&key->named_ids, execution->id) != MAP_MISSING;
}

static void take_lines(Execution *execution, size_t position, const LogIndex *index)
{
    /* A lost worker is noticed minutes after its last row. */
    double trail = execution_state(execution) == RUN_STOPPED ? SILENCE_SECONDS : TRAIL_SECONDS;
    double from = execution->started - LEAD_SECONDS, to = execution->updated + trail;
    LIST_EACH (key, &index->keys) {
        if (!fits_key(execution, key))
            continue;
        LIST_EACH (keyed, &key->lines)
            if (keyed->owner == position || !(keyed->line.time < from || keyed->line.time > to))
                LIST_PUSH(&execution->shared.arena, &execution->logs, keyed->line);
    }
    shared_hold(execution, index->store);
}

int job_logs_assign(Execution **executions, size_t count, const LogLines *lines, Error *error)
{
    if (lines->count == 0)
        return 0;
    LogIndex index = {.store = SHARED_NEW(LogStore)};
    if (!index.store)
        return error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        map_put(&index.scratch, &index.by_id, executions[i]->id, i);
    LIST_EACH (line, lines)
        index_line(&index, line);
    for (size_t i = 0; i < count; i++)
        take_lines(executions[i], i, &index);

    bool failed = index.scratch.failed || index.store->shared.arena.failed;
    shared_release(index.store);
    arena_free(&index.scratch);
    return failed ? error_no_memory(error) : 0;
}

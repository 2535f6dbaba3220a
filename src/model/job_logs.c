#include "model/job_logs.h"

#include "base/memory/map.h"

#include <math.h>
#include <string.h>

#define LEAD_SECONDS 10
#define TRAIL_SECONDS 60

typedef struct LogKey {
    const char *name;
    LogLines lines;
} LogKey;

/* An execution, and the time in which its lines fall. A bound that is NAN holds nothing back. */
typedef struct Listener {
    Execution *execution;
    double from;
    double until;
    size_t next_of_job;  /* another with the same coordinator, or MAP_MISSING */
    const LogKey *heard; /* the last key whose lines it took */
} Listener;

typedef struct LogIndex {
    Arena scratch;
    Shared *store; /* holds the lines' text, which executions that ran side by side share */
    Listener *listeners;
    Map by_id;
    Map by_job;
    LIST(LogKey) keys;
    Map by_key;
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

static void index_line(LogIndex *index, LogLine line)
{
    size_t place = map_get(&index->by_key, line.key);
    if (place >= index->keys.count) {
        place = index->keys.count;
        LogKey key = {.name = arena_strdup(&index->store->arena, line.key)};
        if (!LIST_PUSH(&index->scratch, &index->keys, key))
            return;
        map_put(&index->scratch, &index->by_key, key.name, place);
    }
    line.key = index->keys.items[place].name;
    line.text = arena_strdup(&index->store->arena, line.text);
    LIST_PUSH(&index->scratch, &index->keys.items[place].lines, line);
}

static void index_execution(LogIndex *index, Execution *execution, size_t place)
{
    /* A lost worker is noticed minutes after its last row. */
    double trail = execution_state(execution) == RUN_STOPPED ? SILENCE_SECONDS : TRAIL_SECONDS;
    double ended = execution->stages.count > 0 ? execution->updated : execution->started;
    index->listeners[place] =
        (Listener){execution, execution->started - LEAD_SECONDS, ended + trail,
                   map_get(&index->by_job, execution->coordinator_job), NULL};
    map_put(&index->scratch, &index->by_id, execution->id, place);
    map_put(&index->scratch, &index->by_job, execution->coordinator_job, place);
    shared_hold(execution, index->store);
}

static void take_line(const Listener *listener, const LogLine *line)
{
    LIST_PUSH(&listener->execution->shared.arena, &listener->execution->logs, *line);
}

/* Takes the key's lines that fall in the listener's time, and those without a time. */
static void listen_to(Listener *listener, const LogKey *key)
{
    if (listener->heard == key)
        return;
    listener->heard = key;
    const LogLine *lines = key->lines.items;
    size_t first = 0;
    for (; first < key->lines.count && isnan(lines[first].time); first++)
        take_line(listener, &lines[first]);
    for (size_t end = key->lines.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (lines[middle].time < listener->from)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < key->lines.count && !(lines[first].time > listener->until); first++)
        take_line(listener, &lines[first]);
}

/* A key is heard by the executions that it names, and by those whose coordinator it is under. */
static void deliver(LogIndex *index, LogKey *key)
{
    job_logs_sort(&key->lines, &index->scratch);
    LIST_EACH (line, &key->lines) {
        size_t length = 0;
        const char *id = execution_next_id(line->text, &length);
        size_t place = MAP_MISSING;
        if (id)
            place = map_get(&index->by_id, arena_strndup(&index->scratch, id, length));
        if (place == MAP_MISSING)
            continue;
        Listener *listener = &index->listeners[place];
        listen_to(listener, key);
        if (line->time < listener->from || line->time > listener->until)
            take_line(listener, line);
    }
    for (const char *end = key->name; *end && (end = strchr(end + 1, '/'));) {
        const char *job = arena_strndup(&index->scratch, key->name, (size_t)(end - key->name));
        size_t place = map_get(&index->by_job, job);
        for (; place != MAP_MISSING; place = index->listeners[place].next_of_job)
            listen_to(&index->listeners[place], key);
    }
}

int job_logs_assign(Execution **executions, size_t count, const LogLines *lines, Error *error)
{
    if (lines->count == 0)
        return 0;
    LogIndex index = {.store = SHARED_NEW(Shared)};
    index.listeners = ARENA_NEW(&index.scratch, Listener, count + 1);
    if (index.store && index.listeners) {
        for (size_t i = 0; i < count; i++)
            index_execution(&index, executions[i], i);
        LIST_EACH (line, lines)
            index_line(&index, *line);
        LIST_EACH (key, &index.keys)
            deliver(&index, key);
    }
    bool failed = !index.store || index.scratch.failed || index.store->arena.failed;
    shared_release(index.store);
    arena_free(&index.scratch);
    return failed ? error_no_memory(error) : 0;
}

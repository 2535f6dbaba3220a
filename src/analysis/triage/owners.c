#include "analysis/triage/owners.h"

#include "analysis/triage/messages.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* An error and the coordinator's report of it are at most this far apart. */
#define REPORT_SECONDS 5
#define MOST_LINES_BETWEEN 2000

typedef enum Owner { OWNER_UNNAMED, OWNER_SELF, OWNER_OTHER } Owner;

/* What a line says of itself. The rest is filled in only where it names an execution. */
struct Mention {
    Owner owner;
    int shard;
    bool is_trouble;
    bool gives_up;
};

static Owner owner_named_in(const char *text, const char *execution)
{
    if (strstr(text, execution))
        return OWNER_SELF;
    for (const char *at = text; *at; at++)
        if (isdigit((unsigned char)*at) && execution_stamp_length(at) > 0)
            return OWNER_OTHER;
    return OWNER_UNNAMED;
}

LogOwners log_owners_read(Arena *arena, const LogLines *log, const char *execution, double from,
                          double until)
{
    Mention *mentions = ARENA_NEW(arena, Mention, log->count + 1);
    for (size_t i = 0; mentions && i < log->count; i++) {
        const LogLine *line = &log->items[i];
        Owner owner = owner_named_in(line->text, execution);
        if (owner != OWNER_UNNAMED)
            mentions[i] = (Mention){owner, shard_named_in(line->text), line_is_trouble(line),
                                    names_giving_up(line->text)};
    }
    return (LogOwners){log, mentions, from, until};
}

bool log_line_names_other(const LogOwners *owners, size_t index)
{
    return owners->mentions[index].owner == OWNER_OTHER;
}

/* The name in "Worker w0 error on shard 1" or "failed on worker w0", or NULL. */
static const char *worker_named_in(const char *text, size_t *length)
{
    const char *opening = strstr(text, " error on shard ") ? "Worker " : " on worker ";
    const char *name = strstr(text, opening);
    if (!name)
        return NULL;
    name += strlen(opening);
    *length = strcspn(name, " ,.:");
    return name;
}

static bool name_different_workers(const char *left, const char *right)
{
    size_t left_length = 0, right_length = 0;
    const char *a = worker_named_in(left, &left_length), *b = worker_named_in(right, &right_length);
    return a && b && (left_length != right_length || strncmp(a, b, left_length) != 0);
}

/* The owner of the nearest report that fits, looking forward (1) or back (-1). */
static Owner owner_of_report(const LogOwners *owners, size_t first, int shard, int step)
{
    const LogLine *lines = owners->log->items;
    bool gives_up = names_giving_up(lines[first].text);
    size_t room = step > 0 ? owners->log->count - first - 1 : first;
    for (size_t distance = 1; distance <= room && distance <= MOST_LINES_BETWEEN; distance++) {
        size_t i = step > 0 ? first + distance : first - distance;
        const Mention *mention = &owners->mentions[i];
        if (fabs(lines[i].time - lines[first].time) > REPORT_SECONDS)
            break;
        if (!mention->is_trouble || mention->shard == NO_SHARD || (gives_up && !mention->gives_up))
            continue;
        if ((shard == NO_SHARD || shard == mention->shard) &&
            !name_different_workers(lines[first].text, lines[i].text))
            return mention->owner;
    }
    return OWNER_UNNAMED;
}

/* The execution that the same task last named, along with this shard if there is one. */
static Owner owner_at_work(const LogOwners *owners, size_t first, int shard)
{
    const LogLine *lines = owners->log->items;
    for (size_t i = first; i-- > 0 && first - i <= MOST_LINES_BETWEEN;) {
        const Mention *mention = &owners->mentions[i];
        if (mention->owner != OWNER_UNNAMED && (shard == NO_SHARD || shard == mention->shard) &&
            strcmp(lines[i].key, lines[first].key) == 0)
            return mention->owner;
    }
    return OWNER_UNNAMED;
}

bool log_record_is_of_other(const LogOwners *owners, size_t first, int shard, bool is_trouble)
{
    const LogLine *line = &owners->log->items[first];
    Owner owner = owners->mentions[first].owner;
    /* A worker logs an error before it is reported; the driver echoes it after the last report. */
    int step = names_giving_up(line->text) ? -1 : 1;
    if (owner == OWNER_UNNAMED && is_trouble)
        owner = owner_of_report(owners, first, shard, step);
    if (owner == OWNER_UNNAMED && is_trouble)
        owner = owner_of_report(owners, first, shard, -step);
    /* Trouble that nobody reported, while this execution was at work, may well be its own. */
    bool is_outside = line->time < owners->from || line->time > owners->until;
    if (owner == OWNER_UNNAMED && (is_outside || (!is_trouble && shard != NO_SHARD)))
        owner = owner_at_work(owners, first, shard);
    /* The line that says whose shard ended just before may lie outside what was fetched. */
    if (owner == OWNER_UNNAMED && !is_trouble && shard != NO_SHARD)
        return line->time < owners->from;
    return owner == OWNER_OTHER;
}

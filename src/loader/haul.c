#include "loader/haul.h"

#include "loader/sources.h"

#include <math.h>

Haul haul_begin(Results *found, Loader *loader, Error *error)
{
    Haul haul = {loader, found, &found->shared.arena, .error = error};
    if (!loader->evidence)
        return haul;
    LIST_EACH (arm, &loader->evidence->arms)
        LIST_EACH (trial, &arm->trials)
            LIST_EACH (execution, &trial->executions)
                if (LIST_PUSH(haul.arena, &haul.before, *execution))
                    map_put(haul.arena, &haul.before_by_id, (*execution)->id,
                            haul.before.count - 1);
    return haul;
}

static const Execution *loaded_before(const Haul *haul, const char *id)
{
    size_t index = map_get(&haul->before_by_id, id);
    return index < haul->before.count ? haul->before.items[index] : NULL;
}

bool haul_has(const Haul *haul, const char *id)
{
    return map_has(&haul->taken, id);
}

void haul_take(Haul *haul, const Execution *execution)
{
    if (haul_has(haul, execution->id) || !shared_hold(haul->found, execution))
        return;
    map_add(haul->arena, &haul->taken, execution->id);
    LIST_PUSH(haul->arena, &haul->found->executions, execution);
}

void haul_take_rowless(Haul *haul, const char *id, const char *line)
{
    if (haul_has(haul, id))
        return;
    /* The same objects make the same evidence, so a reload keeps the one that it had. */
    const Execution *known = loaded_before(haul, id);
    if (known && isnan(known->as_of) && known->stages.count == 0 &&
        known->logs.count == (line ? 1 : 0)) {
        haul_take(haul, known);
        return;
    }
    Execution *execution = execution_new_rowless(haul->found, id);
    if (!execution)
        return;
    Arena *arena = &execution->shared.arena;
    if (line)
        LIST_PUSH(arena, &execution->logs, log_line_copy(arena, &(LogLine){NAN, .text = line}));
    haul->arena->failed |= arena->failed;
    haul_take(haul, execution);
}

static bool is_settled(const Execution *execution)
{
    return !isnan(execution->as_of) && execution_is_final(execution);
}

static int fetch_from(Haul *haul, Source *source, const Strings *ids)
{
    Results *fetched = SHARED_NEW(Results);
    if (!fetched)
        return error_no_memory(haul->error);
    int result = source->ops->fetch(fetched, source, ids, haul->error);
    if (result == 0) {
        LIST_EACH (execution, &fetched->executions) {
            haul_take(haul, *execution);
            if (loader_is_server(source) && !is_settled(*execution))
                loader_poll_every(haul->loader, execution_state(*execution) == RUN_RUNNING
                                                    ? POLL_RUNNING_SECONDS
                                                    : POLL_SETTLING_SECONDS);
        }
        strings_add_all(haul->arena, &haul->found->notes, &fetched->notes);
        strings_add_all(haul->arena, &haul->found->files, &fetched->files);
    }
    shared_release(fetched);
    return result;
}

static void take_settled(Haul *haul, const Strings *ids)
{
    LIST_EACH (id, ids) {
        const Execution *known = loaded_before(haul, *id);
        if (known && is_settled(known))
            haul_take(haul, known);
    }
}

int haul_fetch(Haul *haul, const Strings *ids)
{
    size_t servers = 0;
    LIST_EACH (source, &haul->loader->sources) {
        /* The first server was told what this load wants, and knows what it need not ask again. */
        if (loader_is_server(*source) && servers++ > 0)
            take_settled(haul, ids);
        Strings missing = {0};
        LIST_EACH (id, ids)
            if (!haul_has(haul, *id))
                LIST_PUSH(haul->arena, &missing, *id);
        if (missing.count > 0 && fetch_from(haul, *source, &missing) < 0)
            return -1;
    }
    return 0;
}

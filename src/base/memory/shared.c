#include "base/memory/shared.h"

#include <assert.h>
#include <stdlib.h>

void *shared_new(size_t size)
{
    assert(size >= sizeof(Shared));
    Shared *shared = calloc(1, size);
    if (shared)
        atomic_init(&shared->references, 1);
    return shared;
}

void *shared_retain(const void *object)
{
    Shared *shared = (Shared *)object;
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

void shared_release(const void *object)
{
    Shared *shared = (Shared *)object;
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    LIST_EACH (held, &shared->held)
        shared_release(*held);
    arena_free(&shared->arena);
    free(shared);
}

bool shared_hold(void *owner, const void *object)
{
    Shared *shared = owner;
    if (!LIST_PUSH(&shared->arena, &shared->held, object))
        return false;
    shared_retain(object);
    return true;
}

void *shared_new_held(void *owner, size_t size)
{
    Shared *holder = owner;
    void *object = LIST_RESERVE(&holder->arena, &holder->held, 1) ? shared_new(size) : NULL;
    if (object)
        holder->held.items[holder->held.count++] = object;
    else
        holder->arena.failed = true;
    return object;
}

/* The first member of an immutable object that threads share: a reference count and its memory. */
#pragma once

#include "base/memory/list.h"

#include <stdatomic.h>

typedef struct Shared {
    atomic_size_t references;
    Arena arena;
    LIST(const void *) held;
} Shared;

/* A zeroed object with one reference, or NULL. */
void *shared_new(size_t size);
#define SHARED_NEW(Type) ((Type *)shared_new(sizeof(Type)))

/* Both accept NULL. The last release frees the object's arena and releases what it holds. */
void *shared_retain(const void *object);
void shared_release(const void *object);

/* Keeps `object` alive as long as `owner`. False when memory runs out; the owner's arena knows. */
bool shared_hold(void *owner, const void *object);
/* A zeroed object that only `owner` holds, or NULL. */
void *shared_new_held(void *owner, size_t size);

#include "loader/reads.h"

#include "sources/files/files.h"

#include <string.h>
#include <sys/stat.h>

bool loader_is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static CachedRead *find_read(Loader *loader, const Strings *paths)
{
    Arena scratch = {0};
    const char *key = strings_join(&scratch, paths, "\n");
    CachedRead *found = NULL;
    LIST_EACH (read, &loader->reads)
        if (strcmp(read->key, key) == 0)
            found = read;
    if (!found && LIST_PUSH(&loader->arena, &loader->reads,
                            (CachedRead){.key = arena_strdup(&loader->arena, key)}))
        found = LIST_LAST(&loader->reads);
    bool failed = scratch.failed;
    arena_free(&scratch);
    return failed ? NULL : found;
}

static uint64_t fingerprint_of(Loader *loader, const Strings *paths)
{
    uint64_t all = HASH_START;
    LIST_EACH (path, paths) {
        if (loader_is_stream(*path))
            continue;
        uint64_t one = files_fingerprint(*path);
        all = hash_bytes(all, &one, sizeof one);
        loader_poll_every(loader, POLL_FILES_SECONDS);
    }
    return all;
}

int loader_read_paths(const Results **out, Loader *loader, const Strings *paths, Error *error)
{
    CachedRead *read = find_read(loader, paths);
    if (!read)
        return error_no_memory(error);
    /* Taken first, so that a change during the read shows at the next one. */
    uint64_t fingerprint = loader->watches ? fingerprint_of(loader, paths) : 0;
    if (!read->object || read->fingerprint != fingerprint) {
        const Results *results;
        if (files_read(&results, paths, &loader->options, error) < 0)
            return -1;
        shared_release(read->object);
        read->object = results;
        read->fingerprint = fingerprint;
    }
    read->is_in_use = true;
    *out = read->object;
    return 0;
}

int loader_read_snapshot(const Snapshot **out, Loader *loader, const char *path, Error *error)
{
    const char *key[] = {"", path}; /* no list of paths starts with an empty one */
    CachedRead *read = find_read(loader, &(Strings){.items = key, .count = COUNT_OF(key)});
    if (!read)
        return error_no_memory(error);
    const Snapshot *snapshot = read->object;
    if (!snapshot && snapshot_open(&snapshot, path, error) < 0)
        return -1;
    read->object = *out = snapshot;
    read->is_in_use = true;
    return 0;
}

void loader_forget_unused_reads(Loader *loader)
{
    LIST_EACH (read, &loader->reads) {
        if (!read->is_in_use && !loader_is_stream(read->key)) {
            shared_release(read->object);
            read->object = NULL;
        }
        read->is_in_use = false;
    }
}

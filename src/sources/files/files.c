#include "sources/files/files.h"

#include "sources/files/inputs.h"

#include <string.h>
#include <sys/stat.h>

int files_read(const Results **out, const Strings *paths, const SourceOptions *options,
               Error *error)
{
    static const SourceOptions defaults = {0};
    Inputs inputs = {0};
    int status = 0;
    *out = NULL;
    options = options ? options : &defaults;
    LIST_EACH (path, paths)
        status = status ? status : inputs_add(&inputs, *path, options, error);
    if (status == 0)
        status =
            inputs_read(out, &inputs, strings_join(&inputs.arena, paths, ", "), options, error);
    arena_free(&inputs.arena);
    return status;
}

int files_read_memory(const Results **out, const MemoryFile *files, size_t count, Error *error)
{
    Inputs inputs = {0};
    *out = NULL;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&inputs.arena, &inputs.all, (Input){.path = files[i].path, .memory = &files[i]});
    int status = arena_check(&inputs.arena, error);
    if (status == 0)
        status =
            inputs_read(out, &inputs, count ? files[0].path : "memory", &(SourceOptions){0}, error);
    arena_free(&inputs.arena);
    return status;
}

/* A pipe can be read only once, so it counts as never changing. */
static uint64_t fingerprint_file(const char *path)
{
    struct stat status;
    uint64_t hash = hash_bytes(HASH_START, path, strlen(path));
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return hash;
    const uint64_t facts[] = {status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    return hash_bytes(hash, facts, sizeof facts);
}

uint64_t files_fingerprint(const char *path)
{
    Walk walk = {.options = &(SourceOptions){.threads = 1}};
    const char *folder = input_folder(&walk.arena, path);
    uint64_t sum = fingerprint_file(path);
    Error ignored;
    if (folder && walk_run(&walk, folder, &ignored) == 0)
        LIST_EACH (file, &walk.files)
            sum += input_may_hold_results(file) ? fingerprint_file(file->path) : 0;
    walk_free(&walk);
    return sum;
}

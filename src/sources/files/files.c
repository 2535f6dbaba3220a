#include "sources/files/files.h"

#include "base/text/text.h"
#include "sources/files/gather.h"
#include "sources/files/one_run.h"

#include <string.h>
#include <sys/stat.h>

int files_read(const Results **out, const Strings *paths, const SourceOptions *options,
               Error *error)
{
    static const SourceOptions defaults = {0};
    Mounts mounts = {0};
    FileAccess access = {options ? options : &defaults, &mounts};
    int status = gather_paths(out, &access, paths, error);
    /* After an @ comes one of criterion's baselines, or else one of the runs that a path holds. */
    if (status < 0 && error->kind != ERROR_CANCELLED && paths->count == 1 &&
        files_names_part(paths->items[0])) {
        Error of_baseline = *error;
        status = one_run_read(out, &access, paths->items[0], error);
        bool has_baselines = strstr(of_baseline.message, "criterion baseline") &&
                             !text_ends_with(of_baseline.message, " none");
        if (status < 0 && has_baselines)
            *error = of_baseline;
    }
    mounts_free(&mounts);
    return status;
}

int files_read_in(const Results **out, const FileAccess *access, const char *path, Error *error)
{
    Strings paths = {.items = &path, .count = 1};
    if (mounts_find(access->mounts, path))
        return gather_paths(out, access, &paths, error);
    return files_read(out, &paths, access->options, error);
}

int files_read_memory(const Results **out, const MemoryFile *files, size_t count, Error *error)
{
    Mounts mounts = {0};
    Strings paths = {0};
    int status = 0;
    *out = NULL;
    for (size_t i = 0; status == 0 && i < count; i++) {
        LIST_PUSH(&mounts.arena, &paths, files[i].path);
        status = mounts_add(&mounts, &files[i], error);
    }
    if (status == 0)
        status = gather_paths(out, &(FileAccess){&(SourceOptions){0}, &mounts}, &paths, error);
    mounts_free(&mounts);
    return status;
}

bool files_names_part(const char *path)
{
    Arena scratch = {0};
    bool has_holder = one_run_holder(&scratch, path);
    arena_free(&scratch);
    return has_holder;
}

bool files_is_in_archive(const char *path)
{
    Arena scratch = {0};
    const char *holder = mounts_holder(&scratch, path);
    bool is_inside = holder != path && input_is_archive(&(WalkFile){.name = holder});
    arena_free(&scratch);
    return is_inside;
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
    Mounts none = {0};
    Walk walk = {.access = &(FileAccess){&(SourceOptions){.threads = 1}, &none}};
    const char *folder = input_folder(&walk.arena, &none, path);
    uint64_t sum = fingerprint_file(mounts_holder(&walk.arena, path));
    Error ignored;
    if (folder && walk_run(&walk, folder, &ignored) == 0)
        LIST_EACH (file, &walk.files)
            if (input_may_hold_results(file) || input_is_archive(file))
                sum += fingerprint_file(file->path);
    walk_free(&walk);
    return sum;
}

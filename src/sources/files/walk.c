#include "sources/files/walk.h"

#include "base/limits.h"
#include "base/os/threads.h"
#include "base/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { FOLDERS_WORTH_THREADS = 32 };

typedef struct Folder {
    const char *path;
    size_t level;
    /* What opening it found, in the arena of the thread that did. */
    int failure;
    struct {
        dev_t device;
        ino_t inode;
    } identity;
    WalkFiles files;
    WalkFiles folders;
    Strings skipped;
} Folder;

typedef LIST(Folder) Folders;

typedef struct Walker {
    Walk *walk;
    const char *root;
    size_t root_length; /* as it starts each path */
    Arena *arenas;      /* one for each thread */
    Folders level;
    Folders links; /* wait until the real folders are done, so that those keep their names */
    Map seen;
} Walker;

const char *walk_join(Arena *arena, const char *folder, const char *name)
{
    size_t length = strcmp(folder, ".") == 0 ? 0 : strlen(folder);
    char *path = arena_alloc(arena, length + strlen(name) + 2, 1);
    if (!path)
        return "";
    char *end = mempcpy(path, folder, length);
    if (length > 0 && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

static int compare_paths(const char *a, const char *b)
{
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            shared = i + 1;
    return text_compare_natural(a + shared, b + shared);
}

static int compare_files(const void *a, const void *b)
{
    return compare_paths(((const WalkFile *)a)->path, ((const WalkFile *)b)->path);
}

static int compare_folders(const void *a, const void *b)
{
    return compare_paths(((const Folder *)a)->path, ((const Folder *)b)->path);
}

void walk_sort(WalkFiles *files)
{
    LIST_SORT(files, compare_files);
}

static void add_entry(const Walker *walker, Arena *arena, Folder *folder, DIR *stream,
                      const struct dirent *entry)
{
    const char *path = walk_join(arena, folder->path, entry->d_name);
    if (arena->failed)
        return;
    WalkFile file = {path, path + strlen(path) - strlen(entry->d_name), path + walker->root_length,
                     false};
    unsigned type = entry->d_type;
    struct stat status;
    if (type == DT_UNKNOWN &&
        fstatat(dirfd(stream), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    file.is_link = type == DT_LNK;
    if (file.is_link && fstatat(dirfd(stream), entry->d_name, &status, 0) == 0)
        type = IFTODT(status.st_mode);

    if (type == DT_REG)
        LIST_PUSH(arena, &folder->files, file);
    else if (type == DT_DIR)
        LIST_PUSH(arena, &folder->folders, file);
    else
        LIST_PUSH(arena, &folder->skipped,
                  arena_printf(arena, "%s: %s", path,
                               type == DT_LNK ? "a link that leads nowhere"
                                              : "a pipe, socket or device"));
}

/* Their files look regular, but reading one may block, or consume what it holds. */
static bool is_kernel_folder(DIR *stream, const struct stat *status)
{
    struct statfs system;
    if (status->st_size != 0 || fstatfs(dirfd(stream), &system) != 0)
        return false;
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == DEBUGFS_MAGIC || system.f_type == TRACEFS_MAGIC;
}

static void open_folder(size_t index, size_t worker, void *payload)
{
    const Walker *walker = payload;
    Folder *folder = &walker->level.items[index];
    if (cancel_requested(walker->walk->options->cancel))
        return;
    DIR *stream = opendir(folder->path);
    struct stat status;
    if (stream && fstat(dirfd(stream), &status) == 0) {
        folder->identity.device = status.st_dev;
        folder->identity.inode = status.st_ino;
        Arena *arena = &walker->arenas[worker];
        bool is_kernels = is_kernel_folder(stream, &status);
        if (is_kernels)
            LIST_PUSH(arena, &folder->skipped,
                      arena_printf(arena, "%s: a folder of the kernel's", folder->path));
        errno = 0;
        for (const struct dirent *entry; !is_kernels && (entry = readdir(stream)); errno = 0)
            if (entry->d_name[0] != '.' && strcmp(entry->d_name, "lost+found") != 0)
                add_entry(walker, arena, folder, stream, entry);
    }
    folder->failure = errno;
    if (stream)
        closedir(stream);
}

static bool holds_root(const Walker *walker, const char *path)
{
    char *root = realpath(walker->root, NULL);
    char *target = realpath(path, NULL);
    size_t length = target ? strlen(target) : 0;
    bool holds = root && target && strncmp(root, target, length) == 0 &&
                 (length == 1 || strchr("/", root[length]));
    free(root);
    free(target);
    return holds;
}

static void queue_folder(Walker *walker, Folders *next, const WalkFile *entry, size_t level)
{
    Walk *walk = walker->walk;
    Arena *arena = &walk->arena;
    if (entry->is_link && holds_root(walker, entry->path)) {
        LIST_PUSH(arena, &walk->skipped,
                  arena_printf(arena, "%s: a link that makes a loop", entry->path));
        return;
    }
    if (level == 1)
        LIST_PUSH(arena, &walk->children, entry->name);
    if (level == walk->levels)
        walk->is_partial = true;
    else if (level > LIMIT_FOLDER_DEPTH)
        LIST_PUSH(arena, &walk->unreadable,
                  arena_printf(arena, "%.200s...: folders nest past the limit of %d levels",
                               entry->path, LIMIT_FOLDER_DEPTH));

    else
        LIST_PUSH(arena, entry->is_link ? &walker->links : next,
                  (Folder){.path = entry->path, .level = level});
}

static void collect(Walker *walker, Folders *next, const Folder *folder)
{
    Walk *walk = walker->walk;
    Arena *arena = &walk->arena;
    if (folder->failure) {
        char cause[128];
        LIST_PUSH(arena, &walk->unreadable,
                  arena_printf(arena, "%s: %s", folder->path,
                               strerror_r(folder->failure, cause, sizeof cause)));
        return;
    }
    const char *key = arena_printf(arena, "%jx %jx", (uintmax_t)folder->identity.device,
                                   (uintmax_t)folder->identity.inode);
    if (map_get(&walker->seen, key) != MAP_MISSING) {
        LIST_PUSH(arena, &walk->skipped,
                  arena_printf(arena, "%s: a second way to a folder that was read already",
                               folder->path));
        return;
    }
    map_put(arena, &walker->seen, key, 0);
    LIST_EACH (file, &folder->files)
        LIST_PUSH(arena, &walk->files, *file);
    LIST_EACH (note, &folder->skipped)
        LIST_PUSH(arena, &walk->skipped, *note);
    LIST_EACH (entry, &folder->folders)
        queue_folder(walker, next, entry, folder->level + 1);
}

static void walk_level(Walker *walker)
{
    Walk *walk = walker->walk;
    Folders *level = &walker->level;
    if (walk->width && level->count > walk->width) {
        LIST_SORT(level, compare_folders);
        level->count = walk->width;
        walk->is_partial = true;
    }
    parallel_for(level->count, level->count < FOLDERS_WORTH_THREADS ? 1 : walk->options->threads,
                 open_folder, walker);
    Folders next = {0};
    LIST_EACH (folder, level)
        collect(walker, &next, folder);
    *level = next;
    if (next.count == 0) {
        LIST_SORT(&walker->links, compare_folders);
        *level = walker->links;
        walker->links = (Folders){0};
    }
}

int walk_run(Walk *walk, const char *root, Error *error)
{
    Arena *arena = &walk->arena;
    size_t threads = thread_count(walk->options->threads);
    Walker walker = {.walk = walk,
                     .root = root,
                     .root_length = strlen(walk_join(arena, root, "")),
                     .arenas = ARENA_NEW(arena, Arena, threads)};
    LIST_PUSH(arena, &walker.level, (Folder){.path = root});
    while (walker.level.count > 0 && !arena->failed && !cancel_requested(walk->options->cancel))
        walk_level(&walker);
    for (size_t i = 0; walker.arenas && i < threads; i++)
        arena_adopt(arena, &walker.arenas[i]);
    LIST_SORT(&walk->skipped, text_compare_natural_items);
    LIST_SORT(&walk->unreadable, text_compare_natural_items);
    return cancel_check(walk->options->cancel, error) || arena_check(arena, error) ? -1 : 0;
}

void walk_free(Walk *walk)
{
    arena_free(&walk->arena);
}

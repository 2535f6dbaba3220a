#include "sources/files/walk.h"

#include "base/limits.h"
#include "base/os/threads.h"
#include "base/text/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { FOLDERS_WORTH_THREADS = 32, LISTING_BYTES = 16384 };

typedef struct WalkFolder {
    const char *path;
    size_t level;
    /* What opening it found, in the arena of the thread that did. */
    int failure;
    const char *identity; /* the same for every path that leads to it */
    WalkFiles files;
    WalkFiles folders;
    Strings skipped;
} WalkFolder;

typedef LIST(WalkFolder) WalkFolders;

typedef struct Walker {
    Walk *walk;
    const char *root;
    size_t root_length; /* as it starts each path */
    Arena *arenas;      /* one for each thread */
    WalkFolders level;
    WalkFolders links; /* wait until the real folders are done, so that those keep their names */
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

/* The folders that two paths share are skipped, which makes sorting a deep tree quick. */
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
    return compare_paths(((const WalkFolder *)a)->path, ((const WalkFolder *)b)->path);
}

void walk_sort(WalkFiles *files)
{
    LIST_SORT(files, compare_files);
}

static void add_entry(const Walker *walker, Arena *arena, WalkFolder *folder, const char *name,
                      unsigned type)
{
    if (name[0] == '.' || strcmp(name, "lost+found") == 0)
        return;
    const char *path = walk_join(arena, folder->path, name);
    if (arena->failed)
        return;
    struct stat status;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0)
        type = IFTODT(status.st_mode);
    WalkFile file = {path, path + strlen(path) - strlen(name), path + walker->root_length,
                     type == DT_LNK};
    if (file.is_link && stat(path, &status) == 0)
        type = IFTODT(status.st_mode);

    const char *why = "a pipe, socket or device";
    if (type == DT_LNK)
        why = "a link that leads nowhere";
    if (type == DT_UNKNOWN)
        why = "a link or a device in an archive";
    if (type == DT_REG)
        LIST_PUSH(arena, &folder->files, file);
    else if (type == DT_DIR)
        LIST_PUSH(arena, &folder->folders, file);
    else
        LIST_PUSH(arena, &folder->skipped, arena_printf(arena, "%s: %s", path, why));
}

/* Their files look regular, but reading one may block, or consume what it holds. */
static bool is_kernel_folder(int fd, const struct stat *status)
{
    struct statfs system;
    if (status->st_size != 0 || fstatfs(fd, &system) != 0)
        return false;
    return system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
           system.f_type == DEBUGFS_MAGIC || system.f_type == TRACEFS_MAGIC;
}

/* Returns 0 or an errno. opendir would add a system call and an allocation to each folder. */
static int list_on_disk(const Walker *walker, Arena *arena, WalkFolder *folder, int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return errno;
    folder->identity =
        arena_printf(arena, "%jx %jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (is_kernel_folder(fd, &status)) {
        strings_add(arena, &folder->skipped, "%s: a folder of the kernel's", folder->path);
        return 0;
    }
    alignas(struct dirent64) char listing[LISTING_BYTES];
    ssize_t length;
    while ((length = getdents64(fd, listing, sizeof listing)) > 0) {
        for (const char *at = listing; at < listing + length;) {
            const struct dirent64 *entry = (const void *)at;
            add_entry(walker, arena, folder, entry->d_name, entry->d_type);
            at += entry->d_reclen;
        }
    }
    return length < 0 ? errno : 0;
}

static void open_folder(size_t index, size_t worker, void *payload)
{
    const Walker *walker = payload;
    const FileAccess *access = walker->walk->access;
    Arena *arena = &walker->arenas[worker];
    WalkFolder *folder = &walker->level.items[index];
    const Mounted *mounted = mounts_find(access->mounts, folder->path);
    folder->identity = folder->path;
    if (mounted) {
        for (const Mounted *entry = mounted->first_child; entry; entry = entry->next)
            add_entry(walker, arena, folder, entry->name, entry->type);
    } else if (!cancel_requested(access->options->cancel)) {
        int fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        folder->failure = list_on_disk(walker, arena, folder, fd);
        if (fd >= 0)
            close(fd);
    }
}

/* `abscope run` moves results that must not count to earlier-N/A, unfinished-N/B and the like. */
static bool is_set_aside(Walk *walk, const WalkFile *entry)
{
    if (!text_starts_with(entry->name, "earlier-") && !text_starts_with(entry->name, "unfinished-"))
        return false;
    const char *number = strchr(entry->name, '-') + 1;
    const Mounts *mounts = walk->access->mounts;
    return *number && !number[strspn(number, "0123456789")] &&
           (mounts_look(mounts, walk_join(&walk->arena, entry->path, "A")).is_folder ||
            mounts_look(mounts, walk_join(&walk->arena, entry->path, "B")).is_folder);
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

static void queue_folder(Walker *walker, WalkFolders *next, const WalkFile *entry, size_t level)
{
    Walk *walk = walker->walk;
    Arena *arena = &walk->arena;
    if (entry->is_link && holds_root(walker, entry->path)) {
        LIST_PUSH(arena, &walk->skipped,
                  arena_printf(arena, "%s: a link that makes a loop", entry->path));
        return;
    }
    if (is_set_aside(walk, entry)) {
        LIST_PUSH(arena, &walk->skipped,
                  arena_printf(arena, "%s: results that `abscope run` set aside", entry->path));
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
                  (WalkFolder){.path = entry->path, .level = level});
}

static void collect(Walker *walker, WalkFolders *next, const WalkFolder *folder)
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
    if (map_has(&walker->seen, folder->identity)) {
        LIST_PUSH(arena, &walk->skipped,
                  arena_printf(arena, "%s: a second way to a folder that was read already",
                               folder->path));
        return;
    }
    map_put(arena, &walker->seen, folder->identity, 0);
    LIST_EACH (file, &folder->files)
        LIST_PUSH(arena, &walk->files, *file);
    LIST_EACH (note, &folder->skipped)
        LIST_PUSH(arena, &walk->skipped, *note);
    LIST_EACH (entry, &folder->folders)
        queue_folder(walker, next, entry, folder->level + 1);
}

/* Opens the folders of one level in parallel, and then queues those that they hold. */
static void walk_level(Walker *walker)
{
    Walk *walk = walker->walk;
    WalkFolders *level = &walker->level;
    if (walk->width && level->count > walk->width) {
        LIST_SORT(level, compare_folders);
        level->count = walk->width;
        walk->is_partial = true;
    }
    parallel_for(level->count,
                 level->count < FOLDERS_WORTH_THREADS ? 1 : walk->access->options->threads,
                 open_folder, walker);
    WalkFolders next = {0};
    LIST_EACH (folder, level)
        collect(walker, &next, folder);
    *level = next;
    if (next.count == 0) {
        LIST_SORT(&walker->links, compare_folders);
        *level = walker->links;
        walker->links = (WalkFolders){0};
    }
}

int walk_run(Walk *walk, const char *root, Error *error)
{
    Arena *arena = &walk->arena;
    size_t threads = thread_count(walk->access->options->threads);
    Walker walker = {.walk = walk,
                     .root = root,
                     .root_length = strlen(walk_join(arena, root, "")),
                     .arenas = ARENA_NEW(arena, Arena, threads)};
    LIST_PUSH(arena, &walker.level, (WalkFolder){.path = root});
    while (walker.level.count > 0 && !arena->failed &&
           !cancel_requested(walk->access->options->cancel))
        walk_level(&walker);
    for (size_t i = 0; walker.arenas && i < threads; i++)
        arena_adopt(arena, &walker.arenas[i]);
    LIST_SORT(&walk->skipped, text_compare_natural_items);
    LIST_SORT(&walk->unreadable, text_compare_natural_items);
    return cancel_check(walk->access->options->cancel, error) || arena_check(arena, error) ? -1 : 0;
}

void walk_free(Walk *walk)
{
    arena_free(&walk->arena);
}

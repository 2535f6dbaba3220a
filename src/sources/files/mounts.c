#include "sources/files/mounts.h"

#include "base/os/unpack.h"
#include "base/text/text.h"

#include <assert.h>
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* Every kind of archive has a zero this near to its start, and text has none. */
enum { SNIFFED_BYTES = 512 };

static Mounted *find(const Mounts *mounts, const char *path)
{
    size_t index = map_get(&mounts->by_path, path);
    return index == MAP_MISSING ? NULL : mounts->all.items[index];
}

const Mounted *mounts_find(const Mounts *mounts, const char *path)
{
    char bare[PATH_MAX];
    if (mounts->all.count == 0 || !text_ends_with(path, "/"))
        return find(mounts, path);
    text_copy(bare, sizeof bare, path);
    for (size_t length = strlen(bare); length > 0 && bare[length - 1] == '/';)
        bare[--length] = '\0';
    return find(mounts, bare);
}

/* The entry at that path, which is added as a folder if it is new; NULL when memory runs out. */
static Mounted *make_entry(Mounts *mounts, Mounted *parent, const char *path)
{
    Arena *arena = &mounts->arena;
    Mounted *entry = find(mounts, path);
    if (entry)
        return entry;
    entry = ARENA_NEW(arena, Mounted, 1);
    if (!entry || !LIST_PUSH(arena, &mounts->all, entry))
        return NULL;
    path = arena_strdup(arena, path);
    *entry = (Mounted){.file.path = path, .name = basename(path), .type = DT_DIR, .time = NAN};
    map_put(arena, &mounts->by_path, path, mounts->all.count - 1);
    if (parent) {
        entry->next = parent->first_child;
        parent->first_child = entry;
    }
    return entry;
}

/* Makes each folder on the way. As tar does, it keeps a name such as "../a" inside the root. */
static Mounted *place(Mounts *mounts, Mounted *root, const char *name, Error *error)
{
    char path[PATH_MAX];
    if (strlen(root->file.path) + strlen(name) + 2 > sizeof path) {
        error_set(error, ERROR_TOO_LARGE, "%.100s...: the name is too long", name);
        return NULL;
    }
    char *end = stpcpy(path, root->file.path);
    Mounted *entry = root;
    for (size_t length; entry && *name; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        if (length <= 2 && strspn(name, ".") == length)
            continue;
        *end++ = '/';
        end = mempcpy(end, name, length);
        *end = '\0';
        /* The folders that a name implies take memory, though the archive does not list them. */
        if (!find(mounts, path) && unpack_count(&mounts->unpacked, (size_t)(end - path), error))
            return NULL;
        entry->type = DT_DIR;
        entry = make_entry(mounts, entry, path);
    }
    if (!entry)
        error_no_memory(error);
    return entry;
}

static int add_member(Mounts *mounts, Mounted *root, const ArchiveMember *member, Error *error)
{
    Mounted *entry = place(mounts, root, member->path, error);
    if (!entry || entry == root || entry->first_child || member->kind == MEMBER_FOLDER)
        return entry ? 0 : -1;
    entry->type = member->kind == MEMBER_FILE ? DT_REG : DT_UNKNOWN;
    entry->file.bytes = member->bytes;
    entry->file.length = member->length;
    entry->time = member->time;
    if (member->kind != MEMBER_HARD_LINK)
        return 0;
    const Mounted *target = place(mounts, root, member->target, error);
    if (target && target->type == DT_REG) {
        entry->type = DT_REG;
        entry->file.bytes = target->file.bytes;
        entry->file.length = target->file.length;
    }
    return target ? unpack_count(&mounts->unpacked, entry->file.length, error) : -1;
}

/* Takes the buffer, and makes it the entry's content. */
static int keep(Mounts *mounts, Mounted *entry, Buffer *bytes, Error *error)
{
    if (bytes->failed || !LIST_PUSH(&mounts->arena, &mounts->buffers, *bytes))
        return error_no_memory(error);
    entry->type = DT_REG;
    entry->is_unpacked = true;
    entry->file.bytes = buffer_text(bytes);
    entry->file.length = bytes->length;
    *bytes = (Buffer){0};
    return 0;
}

static int mount_bytes(Mounts *mounts, const char *path, Buffer *bytes, Error *error)
{
    ArchiveMembers members = {0};
    size_t used = mounts->unpacked;
    if (buffer_check(bytes, error) || unpack_stream(bytes, &used, error))
        return -1;
    int is_archive = 0;
    if (strlen(buffer_text(bytes)) < bytes->length)
        is_archive = unpack_archive(&members, &mounts->arena, bytes, &mounts->unpacked, error);
    if (is_archive < 0)
        return -1;
    LIST_EACH (member, &members)
        if (strcmp(member->path, "[Content_Types].xml") == 0 ||
            strcmp(member->path, "mimetype") == 0)
            return error_set(error, ERROR_INPUT, "it is a workbook; save it as CSV");

    double time = mounts_look(mounts, path).time;
    Mounted *root = make_entry(mounts, NULL, path);
    if (!root)
        return error_no_memory(error);
    root->time = time;
    if (!is_archive)
        return keep(mounts, root, bytes, error);
    root->type = DT_DIR;
    LIST_EACH (member, &members)
        if (add_member(mounts, root, member, error))
            return -1;
    return arena_check(&mounts->arena, error);
}

/* Frees the buffer. */
static int mount_file(Mounts *mounts, const char *path, Buffer *bytes, Error *error)
{
    int status = mount_bytes(mounts, path, bytes, error);
    buffer_free(bytes);
    if (status)
        error_prefix(error, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
    return status;
}

int mounts_add(Mounts *mounts, const MemoryFile *file, Error *error)
{
    Buffer bytes = {0};
    buffer_append(&bytes, file->bytes, file->length);
    return mount_file(mounts, file->path, &bytes, error);
}

static int open_on_disk(Mounts *mounts, const char *path, const Cancel *cancel, Error *error)
{
    PathFacts facts = mounts_look(mounts, path);
    if (!facts.exists || facts.is_folder || find(mounts, path))
        return 0;
    char start[SNIFFED_BYTES];
    bool is_pipe = isnan(facts.time);
    if (!is_pipe && !memchr(start, '\0', unpack_start(start, sizeof start, path)))
        return 0;
    Buffer bytes = {0};
    mounts->unpacked = 0;
    if (file_read(&bytes, path, cancel, error) == 0)
        return mount_file(mounts, path, &bytes, error);
    buffer_free(&bytes);
    return -1;
}

int mounts_open(Mounts *mounts, const char *path, const Cancel *cancel, Error *error)
{
    if (mounts_find(mounts, path))
        return 0;
    if (open_on_disk(mounts, mounts_holder(&mounts->arena, path), cancel, error))
        return -1;
    /* The path may lead through further archives, as run.zip/results.tar/A does. */
    for (const char *slash = path; mounts->all.count && (slash = strchr(slash, '/')); slash++) {
        const Mounted *inner =
            find(mounts, arena_strndup(&mounts->arena, path, (size_t)(slash - path)));
        if (inner && inner->type == DT_REG && mounts_add(mounts, &inner->file, error))
            return -1;
    }
    return 0;
}

int mounts_unpack(Mounts *mounts, const char *path, Error *error)
{
    Mounted *entry = find(mounts, path);
    if (!entry || entry->is_unpacked || strlen(entry->file.bytes) == entry->file.length)
        return 0;
    assert(entry->type == DT_REG);
    Buffer bytes = {0};
    buffer_append(&bytes, entry->file.bytes, entry->file.length);
    int status =
        unpack_stream(&bytes, &mounts->unpacked, error) || keep(mounts, entry, &bytes, error);
    buffer_free(&bytes);
    return status ? error_prefix(error, "%s", path) : 0;
}

void mounts_free(Mounts *mounts)
{
    LIST_EACH (buffer, &mounts->buffers)
        buffer_free(buffer);
    arena_free(&mounts->arena);
    *mounts = (Mounts){0};
}

PathFacts mounts_look(const Mounts *mounts, const char *path)
{
    const Mounted *entry = mounts_find(mounts, path);
    if (entry)
        return (PathFacts){true, entry->type == DT_DIR, entry->file.length, entry->time};
    struct stat status;
    bool is_input = strcmp(path, "-") == 0;
    if (is_input || stat(path, &status) != 0)
        return (PathFacts){.exists = is_input, .time = NAN};
    PathFacts facts = {true, S_ISDIR(status.st_mode), (size_t)status.st_size, NAN};
    if (facts.is_folder || S_ISREG(status.st_mode))
        facts.time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
    return facts;
}

int mounts_read(Buffer *out, const Mounts *mounts, const char *path, const Cancel *cancel,
                Error *error)
{
    const Mounted *entry = mounts_find(mounts, path);
    if (!entry)
        return file_read(out, path, cancel, error);
    buffer_append(out, entry->file.bytes, entry->file.length);
    return buffer_check(out, error);
}

const char *mounts_holder(Arena *arena, const char *path)
{
    const char *part = path;
    while (!file_exists(part)) {
        size_t length = strlen(part);
        while (length > 0 && !strchr("/@", part[--length]))
            continue;
        if (length == 0)
            return path;
        part = arena_strndup(arena, part, length);
    }
    return file_is_folder(part) ? path : part;
}

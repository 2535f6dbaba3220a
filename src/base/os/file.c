#include "base/os/file.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 * 1024, CANCEL_POLL_MS = 100, MOST_LINKS = 40 };

static int too_large(const char *name, Error *error)
{
    return error_set(error, ERROR_TOO_LARGE, "%s: larger than the limit of %zu MiB", name,
                     LIMIT_FILE_BYTES / MEBIBYTE);
}

static int wait_for_input(int fd, const Cancel *cancel, Error *error)
{
    struct pollfd input = {.fd = fd, .events = POLLIN};
    while (!cancel_requested(cancel) && poll(&input, 1, CANCEL_POLL_MS) <= 0)
        continue;
    return cancel_check(cancel, error);
}

static int read_all(Buffer *out, int fd, const char *name, const Cancel *cancel, Error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return error_system(error, "%s", name);
    bool may_block = !S_ISREG(status.st_mode);
    size_t expected = may_block ? 0 : (size_t)status.st_size;
    if (expected > LIMIT_FILE_BYTES)
        return too_large(name, error);
    for (size_t total = 0; total <= LIMIT_FILE_BYTES;) {
        size_t step = expected > 0 && total <= expected ? expected - total + 1 : READ_STEP;
        if (!buffer_reserve(out, step))
            return error_set(error, ERROR_MEMORY, "%s: out of memory", name);
        if (may_block && wait_for_input(fd, cancel, error) < 0)
            return -1;
        ssize_t count = read(fd, out->data + out->length, step);
        if (count < 0 && errno != EINTR && errno != EAGAIN)
            return error_system(error, "%s", name);
        may_block |= count < 0; /* some of the kernel's files pass for regular */
        if (count < 0)
            continue;
        buffer_set_length(out, out->length + (size_t)count);
        total += (size_t)count;
        if (count == 0 || (expected > 0 && total == expected))
            return 0;
    }
    return too_large(name, error);
}

int file_read(Buffer *out, const char *path, const Cancel *cancel, Error *error)
{
    if (strcmp(path, "-") == 0) {
        if (isatty(STDIN_FILENO))
            return error_set(error, ERROR_USAGE, "-: standard input is a terminal; pipe data in");
        return read_all(out, STDIN_FILENO, "standard input", cancel, error);
    }
    /* Without O_NONBLOCK, opening a FIFO could not be cancelled. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return error_system(error, "%s", path);
    int result = read_all(out, fd, path, cancel, error);
    close(fd);
    return result;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t count = write(fd, bytes, length);
        if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else if (count < 0)
            return false;
        else {
            bytes += count;
            length -= (size_t)count;
        }
    }
    return true;
}

/* Closes `fd`, keeping the errno of whatever failed first. */
static bool close_after(int fd, bool succeeded)
{
    int first_failure = errno;
    bool closed = close(fd) == 0;
    if (!succeeded)
        errno = first_failure;
    return succeeded && closed;
}

/* Opening these again would truncate a file that the shell opened for appending. */
static int own_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (strncmp(path, "/dev/fd/", 8) != 0)
        return -1;
    char *end;
    long fd = strtol(path + 8, &end, 10);
    return fd >= 0 && fd <= INT_MAX && end > path + 8 && !*end ? (int)fd : -1;
}

const char *file_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_strndup(arena, path, (size_t)(slash - path) + 1) : "./";
}

/* The file to replace, so that a symbolic link stays one. */
static const char *follow_links(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    for (int i = 0; i < MOST_LINKS; i++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        const char *folder = target[0] == '/' ? "" : file_folder(arena, path);
        path = arena_printf(arena, "%s%.*s", folder, (int)length, target);
    }
    return path;
}

/* What is to take a file's place. */
typedef struct Replacement {
    const char *folder;     /* ends in a slash */
    const struct stat *old; /* NULL when there is no file yet */
    const void *bytes;
    size_t length;
} Replacement;

static bool fill(int fd, const Replacement *content)
{
    if (content->old && fchmod(fd, content->old->st_mode & 0777) < 0)
        return false;
    return write_all(fd, content->bytes, content->length) && fsync(fd) == 0;
}

/* The file has no name until it is whole, so that even SIGKILL leaves no part of it behind. */
static bool write_then_name(Arena *arena, const char *path, const Replacement *content)
{
    int fd = open(content->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    const char *unnamed = arena_printf(arena, "/proc/self/fd/%d", fd);
    return close_after(fd, fill(fd, content) &&
                               linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0);
}

/* For file systems without unnamed files, such as NFS. */
static bool name_then_write(const char *path, const Replacement *content)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return fd >= 0 && close_after(fd, fill(fd, content));
}

static bool replace(Arena *arena, const char *path, const struct stat *old, const void *bytes,
                    size_t length)
{
    unsigned long long random = 0;
    if (getrandom(&random, sizeof random, 0) < 0 || (old && access(path, W_OK) < 0))
        return false;
    Replacement content = {file_folder(arena, path), old, bytes, length};
    if (!old && write_then_name(arena, path, &content))
        return true;

    /* Only a rename replaces a file in one step. Signals wait while the temporary name exists. */
    const char *temporary = arena_printf(arena, "%s.abscope-%llx", content.folder, random);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_written = (old && write_then_name(arena, temporary, &content)) ||
                      name_then_write(temporary, &content);
    bool is_replaced = is_written && rename(temporary, path) == 0;
    int failure = errno;
    if (!is_replaced)
        unlink(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return is_replaced;
}

static bool write_by_kind(Arena *arena, const char *path, const void *bytes, size_t length)
{
    int fd = own_descriptor(path);
    if (fd >= 0)
        return write_all(fd, bytes, length);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return false;
    if (!exists || S_ISREG(old.st_mode))
        return replace(arena, follow_links(arena, path), exists ? &old : NULL, bytes, length);
    fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return fd >= 0 && close_after(fd, write_all(fd, bytes, length));
}

int file_write(const char *path, const void *bytes, size_t length, Error *error)
{
    Arena scratch = {0};
    int result = 0;
    if (!write_by_kind(&scratch, path, bytes, length)) {
        bool reader_left = errno == EPIPE;
        result = error_system(error, "cannot write %s", strcmp(path, "-") ? path : "the output");
        if (reader_left)
            error->kind = ERROR_CANCELLED;
    }
    arena_free(&scratch);
    return result;
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *file_base_name(Arena *arena, const char *path)
{
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *slash = end > 1 ? memrchr(path, '/', end) : NULL;
    const char *start = slash ? slash + 1 : path;
    return arena_strndup(arena, start, (size_t)(path + end - start));
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

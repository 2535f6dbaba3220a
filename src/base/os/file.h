/* Reads and writes whole files, and answers simple questions about paths. */
#pragma once

#include "base/memory/buffer.h"
#include "base/os/cancel.h"

/* A file compiled into the program; see src/embed.cmake. */
typedef struct MemoryFile {
    const char *path;
    const void *bytes;
    size_t length;
} MemoryFile;

/* Appends a whole file or pipe; "-" is standard input. Refuses more than LIMIT_FILE_BYTES. */
int file_read(Buffer *out, const char *path, const Cancel *cancel, Error *error);

/*
 * Replaces a file through a temporary one, so that a failure leaves the old file whole. Pipes and
 * devices are written in place; "-" is standard output.
 */
int file_write(const char *path, const void *bytes, size_t length, Error *error);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
/* Whether both paths lead to one regular file. */
bool file_is_same(const char *a, const char *b);
/* All but the last part of a path, with a slash at its end; "./" when there is no more. */
const char *file_folder(Arena *arena, const char *path);
/* The last part of a path, without trailing slashes. */
const char *file_base_name(Arena *arena, const char *path);

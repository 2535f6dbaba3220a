/* Result files and exported rows: in a file, in a tree, on standard input ("-") or in memory. */
#pragma once

#include "base/os/file.h"
#include "sources/source.h"

#include <stdint.h>

/*
 * Reads everything at or under the paths as one whole, so that stage rows in one file meet worker
 * rows in another. Finding no results is ERROR_NOT_FOUND.
 */
int files_read(const Results **out, const Strings *paths, const SourceOptions *options,
               Error *error);
int files_read_memory(const Results **out, const MemoryFile *files, size_t count, Error *error);

/* Changes whenever a file that could hold results does, at or under the path. It opens no file. */
uint64_t files_fingerprint(const char *path);

/*
 * One source over all the paths. Its runs are a folder's children that hold results, which
 * fetch_named reads by their Run.name or Run.arm, and the executions in exported rows, searched two
 * levels deep. It reads files again only when they have changed. It reads nothing yet.
 */
int files_open(Source **out, const Strings *paths, const SourceOptions *options, Error *error);

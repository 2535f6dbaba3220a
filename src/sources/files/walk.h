/* Lists the files under a folder. Hidden ones are left out, as a shell's `**` leaves them. */
#pragma once

#include "sources/files/mounts.h"
#include "sources/source.h"

/* How files are reached: on the disk, or in the archives that have been mounted. */
typedef struct FileAccess {
    const SourceOptions *options;
    Mounts *mounts;
} FileAccess;

typedef struct WalkFile {
    const char *path;
    const char *name;    /* the end of `path`, as is `in_tree` */
    const char *in_tree; /* below the root */
    bool is_link;
} WalkFile;

typedef LIST(WalkFile) WalkFiles;

/* Set the first members, and leave the rest zeroed. */
typedef struct Walk {
    const FileAccess *access;
    size_t levels; /* 1 is the root's own entries; 0 is all */
    size_t width;  /* the most folders to open on each level; 0 is all */

    Arena arena;
    WalkFiles files;    /* regular ones, in no order */
    Strings children;   /* the names of the folders in the root, in no order */
    Strings skipped;    /* "path: why", for pipes, loops, broken links and set-aside results */
    Strings unreadable; /* "path: why" */
    bool is_partial;    /* `levels` or `width` left a folder unopened */
} Walk;

/* Follows links to folders, but opens no folder twice, and none that holds the root. */
int walk_run(Walk *walk, const char *root, Error *error);
void walk_free(Walk *walk);

/* Natural order. */
void walk_sort(WalkFiles *files);
/* Without "./" before it or a doubled slash inside. */
const char *walk_join(Arena *arena, const char *folder, const char *name);

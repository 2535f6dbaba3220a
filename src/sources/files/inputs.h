/* Chooses the files to read at or under a path, and notes those that it leaves out. */
#pragma once

#include "sources/files/walk.h"

typedef struct InputFile {
    const char *path;
    const char *in_tree; /* NULL when the user named it */
    bool is_metrics;     /* a metrics.json in a tree: it must be read, on any thread */
    bool tells_failures; /* pytest's report beside those files: nothing else is taken from it */
} InputFile;

/* Set `access`, and leave the rest zeroed. */
typedef struct InputFiles {
    const FileAccess *access;
    Arena arena;
    LIST(InputFile) all;
    Strings notes;
} InputFiles;

/* `path` is a file, a folder, an archive, "-", or FOLDER@NAME for one of criterion's baselines. */
int inputs_add(InputFiles *inputs, const char *path, Error *error);

/* The folder that a path stands for, or NULL. */
const char *input_folder(Arena *arena, const Mounts *mounts, const char *path);
bool input_is_metrics(const WalkFile *file);
bool input_is_archive(const WalkFile *file);
/* Whether the name is one that results could have, unlike that of source code or a picture. */
bool input_may_hold_results(const WalkFile *file);
/* The first few of the names, and how many more there are. */
const char *input_name_some(Arena *arena, const Strings *names, const char *separator);

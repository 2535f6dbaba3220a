/* Chooses the files to read at or under a path, and reads them as one whole. */
#pragma once

#include "base/os/file.h"
#include "sources/files/walk.h"

typedef struct Input {
    const char *path;
    const char *in_tree;      /* NULL when the user named it */
    const MemoryFile *memory; /* NULL when it is on disk */
    bool is_metrics;          /* a metrics.json in a tree: it must be read, on any thread */
} Input;

/* Zeroed when empty. */
typedef struct Inputs {
    Arena arena;
    LIST(Input) all;
    Strings notes;
} Inputs;

/* `path` is a file, a folder, "-", or FOLDER@NAME for one of criterion's baselines. */
int inputs_add(Inputs *inputs, const char *path, const SourceOptions *options, Error *error);

/* Finding no results is ERROR_NOT_FOUND, for which `label` names the inputs. */
int inputs_read(const Results **out, const Inputs *inputs, const char *label,
                const SourceOptions *options, Error *error);

/* The folder that a path stands for, or NULL. */
const char *input_folder(Arena *arena, const char *path);
bool input_is_metrics(const WalkFile *file);
/* Whether the name is one that results could have, unlike that of source code or a picture. */
bool input_may_hold_results(const WalkFile *file);
/* When the file was last written; NAN for a pipe. */
double input_time(const char *path);

/* Reads a file, a folder or an archive of many runs a part at a time, for a history. */
#pragma once

#include "sources/source.h"

/* One file or folder of results. */
typedef struct RunPart {
    const char *name;
    const char *path;
    const Results *results;
    /* With an @ and a name, it selects any of the results' runs. NULL when the part is one run. */
    const char *holder;
    /* "A" or "B", when the results are of that folder in `path`, as `abscope run` leaves them. */
    const char *side;
} RunPart;

/* Set the first four members, and leave the rest zeroed. */
typedef struct RunVisitor {
    int (*visit)(const RunPart *part, void *payload, Error *error);
    void *payload;
    Arena *arena; /* of the notes */
    Strings *notes;
    size_t unread; /* parts that hold results, and could not be read */
} RunVisitor;

int files_each_run(RunVisitor *visitor, const char *path, const SourceOptions *options,
                   Error *error);

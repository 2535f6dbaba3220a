/* Reads each candidate for a list of runs, and again only when its files have changed. */
#pragma once

#include "sources/files/survey.h"

/* What a listing needs of a run that has been read. */
typedef struct CountedRun {
    uint64_t fingerprint;
    size_t series;
    double time;
    Strings files;
    const char *fault; /* NULL when it was read, or simply holds no results */
} CountedRun;

/* Zeroed when empty. */
typedef struct CountedRuns {
    Arena arena;
    LIST(CountedRun) counted;
    Map by_path;
} CountedRuns;

/* Adds the candidate to the list if it holds series, or else perhaps a note. */
int listing_add(RunList *list, CountedRuns *listing, const FileAccess *access,
                const RunCandidate *candidate, Error *error);
/* Records files that the list was made from, which an export must not overwrite. */
void listing_add_inputs(RunList *list, const Strings *paths);

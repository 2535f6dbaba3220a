/* A quick look at a folder, which may hold anything at all, for what could be runs. */
#pragma once

#include "sources/files/inputs.h"

typedef struct RunCandidate {
    const char *name;
    const char *path; /* for files_read */
    bool is_sure;     /* it is some tool's results, so failing to read it is worth a note */
} RunCandidate;

/* Set `access`, and leave the rest zeroed. */
typedef struct Survey {
    const FileAccess *access;
    Arena arena;
    LIST(RunCandidate) candidates;
    Strings notes;
} Survey;

/* Appends the folder's children that seem to hold series, or else its criterion baselines. */
int survey_runs(Survey *survey, const char *folder, Error *error);

/* Appends the baselines, if it is criterion's folder. */
int survey_criterion(Survey *survey, const char *folder, Error *error);

/* Appends the files in the folder and in its children that seem to hold Zephyr's rows. */
int survey_rows(InputFiles *inputs, const char *folder, Error *error);

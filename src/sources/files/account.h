/* Accounts for the files that held no results: with a note, or as a run that stopped. */
#pragma once

#include "sources/files/job.h"

typedef struct PassedFile {
    const char *path;
    const char *why;
    const char *kind; /* the same for repeats of one measurement */
    bool is_stub;
} PassedFile;

/* Zeroed when empty. */
typedef struct Account {
    LIST(PassedFile) passed_over;
    Map kinds_with_series;
    size_t empty_metrics;
} Account;

/* Takes every file that was read. Fails for one that had to hold results, and held none. */
int account_take(Account *account, Arena *arena, const FileJob *job, Error *error);
void account_note(const Account *account, Arena *arena, Strings *notes);
/* A file that should have held results marks a run that stopped, so that the rest cannot pass. */
int account_for_lost(const Account *account, SeriesSet *set, bool has_rows, Error *error);

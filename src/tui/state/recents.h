/* The comparisons that were last on screen, as their journals tell. */
#pragma once

#include "loader/loader.h"

typedef struct Recent {
    const char *title;   /* "old → new" */
    const char *id;      /* its arms, as one text */
    const char *verdict; /* when it was left; "" when that is not known */
    double time;
    Strings arms;
} Recent;

typedef struct Recents {
    Shared shared;
    LIST(Recent) all; /* newest first */
} Recents;

/*
 * Those that a loader with these options can open again from the current folder, so that opening
 * one never reaches a source that was not named. NULL when memory runs out.
 */
const Recents *recents_read(const LoaderOptions *options);

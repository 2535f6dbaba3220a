/* A git worktree for each revision that is to be timed, outside the user's own tree. */
#pragma once

#include "base/memory/list.h"
#include "base/os/cancel.h"

/* Among revisions, the user's tree as it is, with its uncommitted changes. */
#define WORKING_TREE "."

typedef struct Revision {
    const char *name;
    const char *commit;
    const char *root;   /* of its worktree; NULL until that is made */
    const char *folder; /* the place in it that matches the current folder */
} Revision;

typedef struct Revisions {
    Arena *arena;
    const Cancel *cancel;
    LIST(Revision) all;
    const char *top;     /* of the user's own tree */
    const char *scratch; /* holds the worktrees; NULL until it is made */
} Revisions;

/* Looks the names up in the repository of the current folder, and changes nothing. */
int revisions_resolve(Revisions *revisions, const Strings *names, Error *error);
/* Call revisions_remove even when it fails. */
int revisions_check_out(Revisions *revisions, Error *error);
/* Once they are checked out: a sentence for each way in which `command` may not compare them. */
Strings revisions_find_pitfalls(const Revisions *revisions, const char *command);
/* Works even after a cancel. */
int revisions_remove(Revisions *revisions, Error *error);

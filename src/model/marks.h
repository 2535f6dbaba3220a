/* What a person has noted on rows while triaging. Exports and snapshots carry it. */
#pragma once

#include "base/memory/list.h"
#include "base/memory/map.h"

typedef struct Mark {
    const char *treatment; /* the arm's name */
    const char *row;       /* the row's id */
    bool seen;
    const char *note; /* "" when there is none */
} Mark;

/* Zeroed when empty. */
typedef struct Marks {
    Arena arena;
    LIST(Mark) all;
    Map treatments; /* from a name to its index in `rows` */
    LIST(Map) rows; /* for each treatment: from a row's id to its index in `all` */
} Marks;

/* NULL when the row has no mark, or `marks` is NULL. */
const Mark *marks_find(const Marks *marks, const char *treatment, const char *row);
/* Copies the mark in. One that is not seen and has no note is removed. */
int marks_set(Marks *marks, const Mark *mark, Error *error);
int marks_copy(Marks *out, const Marks *marks, Error *error);
void marks_free(Marks *marks);

/* Which tables the report of a comparison holds, whatever its format. */
#pragma once

#include "report/request.h"
#include "view/banner.h"

/* One view of one treatment. */
typedef struct Section {
    const View *view;
    const Table *table;
    bool is_strict; /* it has every key that the report's arrangement names */
} Section;

/* One treatment's part. */
typedef struct Chapter {
    size_t treatment;
    const Contrast *contrast;
    Banner banner;
    const char *summary;    /* the banner's parts as one line */
    LIST(Section) sections; /* for people in reading order, and otherwise in the registry's */
} Chapter;

typedef struct Outline {
    Shared shared;
    const Report *report;
    LIST(Chapter) chapters;
    Outcome outcome; /* of the chapters together */
    Banner banner;
    const char *command;
} Outline;

/* The report must outlive the outline, and its arrangement be tidy. */
int outline_new(Outline **out, const Report *report, Error *error);
/* The names of the jobs that an arm's executions belong to, each once. */
Strings outline_jobs(Arena *arena, const Arm *arm);

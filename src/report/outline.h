/* What a report holds, whatever its format. */
#pragma once

#include "report/request.h"
#include "view/banner.h"

/* One view of one treatment. */
typedef struct Section {
    const View *view;
    const Table *table;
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

/* Sentences under a heading. */
typedef struct NoteGroup {
    const char *title;
    Strings lines;
} NoteGroup;

typedef LIST(NoteGroup) NoteGroups;

int outline_new(Outline **out, const Report *report, Error *error);
/* " · 1 failed, 24 muted", or "", to end the first line. */
const char *outline_caveats(Outline *outline, const Banner *banner);
/* "main (A)", which ties the name to the titles of the columns. */
const char *outline_arm_label(Outline *outline, const Chapter *chapter, Side side);
/* The triage notes, data check, infrastructure and interpretation; none is empty. */
NoteGroups outline_notes(Outline *outline, const Chapter *chapter);
/* A line for each arm, then the settings. */
Strings outline_record(Outline *outline);
/* "3 of 12 rows match the filter 'x'.", or NULL when the table hides none. */
const char *outline_filter_note(Outline *outline, const Table *table);
/* The pane of a table's row, which the outline holds; NULL when memory runs out. */
const Pane *outline_pane(Outline *outline, const Table *table, const Row *row);
/* The lines of a log that lead up to its error: at most `most`, from `*first`. */
size_t outline_log_excerpt(size_t *first, const Block *log, size_t most);

typedef LIST(size_t) Indexes;

/* The columns that people get in a report. On a page, the verdict follows the row's name. */
Indexes outline_columns(Arena *arena, const Table *table, bool verdict_leads);

/* What a report holds, whatever its format, and the writer of each format. */
#pragma once

#include "report/report.h"
#include "view/banner.h"
#include "view/notes.h"

/* One treatment's part. */
typedef struct Chapter {
    size_t treatment;
    const Contrast *contrast;
    Banner banner;
    const char *summary;           /* the banner's parts as one line */
    const Table *tables[VIEW_ALL]; /* NULL for those that the report does not hold */
    ViewKind order[VIEW_ALL];      /* in which people read them */
} Chapter;

typedef struct Outline {
    Shared shared;
    const Report *report;
    LIST(Chapter) chapters;
    Finding overall; /* of the chapters; it has no reason */
    const char *command;
} Outline;

/* Sentences under a heading. */
typedef struct NoteGroup {
    const char *title;
    Strings lines;
} NoteGroup;

typedef LIST(NoteGroup) NoteGroups;

int outline_new(Outline **out, const Report *report, Error *error);
const char *outline_view_title(ViewKind view);
/* "main (A)", which ties the name to the titles of the columns. */
const char *outline_arm_label(Outline *outline, const Chapter *chapter, Side side);
/* The triage notes, data check, infrastructure and interpretation; none is empty. */
NoteGroups outline_notes(Outline *outline, const Chapter *chapter);
/* A line for each arm, then the settings. */
Strings outline_record(Outline *outline);
/* "3 of 12 rows match the filter 'x'.", or NULL when the table hides none. */
const char *outline_filter_note(Outline *outline, const Table *table);
/* The pane of a row of the chapter's failures, which the outline holds; NULL when out of memory. */
const Pane *outline_failure(Outline *outline, const Chapter *chapter, const Row *row);
/* The lines of a log that lead up to its error: at most `most`, from `*first`. */
size_t outline_log_excerpt(size_t *first, const Block *log, size_t most);

typedef LIST(size_t) Indexes;

/* The columns that people get in a report. On a page, the verdict follows the row's name. */
Indexes outline_columns(Arena *arena, const Table *table, bool verdict_leads);
/* Whether the row has nothing to report, and may be folded away. */
bool outline_row_is_quiet(const Row *row);

void write_txt(Buffer *out, Outline *outline);
void write_markdown(Buffer *out, Outline *outline);
void write_csv(Buffer *out, Outline *outline);
void write_json(Buffer *out, Outline *outline);
void write_html(Buffer *out, Outline *outline);

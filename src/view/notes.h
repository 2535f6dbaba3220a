/* What is said about a comparison beside its tables. */
#pragma once

#include "view/tables/table.h"

typedef enum NoteKind {
    NOTES_DATA,
    NOTES_INFRASTRUCTURE,
    NOTES_INTERPRETATION,
    NOTE_KIND_COUNT,
} NoteKind;

const char *notes_title(NoteKind kind); /* "Data check" */
Strings notes_of(Arena *arena, const Comparison *comparison, const Contrast *contrast,
                 NoteKind kind);
/* The notes of loading and of every analysis, each once. */
Strings notes_all(Arena *arena, const Contrast *contrast);
/* As sentences, the notes of a row that its reason does not state already. */
Strings notes_beyond(Arena *arena, const char *why, const Strings *notes);
/* The reasons and notes of a table's stages or series. Rows that say the same share a line. */
Strings notes_of_rows(Arena *arena, const Table *table);
/* A line for each row of this treatment that has been marked. `marks` may be NULL. */
Strings notes_of_marks(Arena *arena, const Contrast *contrast, const Marks *marks);

/* "3 trials, 6 executions, 12 series" */
const char *arm_contents(Arena *arena, const Arm *arm);
/* "significance=0.01 seed=1 ..." */
const char *settings_line(Arena *arena, const Settings *settings);
/* "size=4MB input=logs" */
const char *dimensions_line(Arena *arena, const Dimensions *dimensions);

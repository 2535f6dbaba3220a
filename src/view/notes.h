/* What is said about a comparison beside its tables. */
#pragma once

#include "analysis/comparison.h"

typedef enum NoteKind {
    NOTES_LIVE,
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

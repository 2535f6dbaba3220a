/* Tells what `go test -bench` says apart from whatever the benchmarks print in between. */
#pragma once

#include "model/series.h"

typedef enum GoEntryKind {
    GO_SETTING,    /* `name` is the key of a "key: value" line, and `text` its value */
    GO_OUTPUT_KEY, /* the same, but a benchmark printed it */
    GO_UNIT,       /* `name` is a unit, and `words` are facts about it: "better=lower" */
    GO_START,      /* the harness printed `name` as it does before a result, with any "-8" */
    GO_RESULT,     /* `words` are pairs of a value and a unit */
    GO_UNREADABLE,
    GO_SKIP,
    GO_FAILURE, /* of the benchmark `name`, or of a whole package when that is NULL */
} GoEntryKind;

/* Its texts last until the visitor returns. */
typedef struct GoEntry {
    GoEntryKind kind;
    const char *name;
    const char *text;
    Strings words;
    Ending ending;
    const char *package; /* of a failure, where the "pkg" setting does not give it */
} GoEntry;

typedef int (*GoVisitor)(void *context, const GoEntry *entry, Error *error);

/* Calls `visit` for each entry in turn. An error names the line. */
int go_scan(const char *text, GoVisitor visit, void *context, Error *error);

/* The shapes of the words and lines that `go test -bench` prints, each taken alone. */
#pragma once

#include "base/memory/list.h"

#define GO_PREFIX "Benchmark"

/* How surely a name, which has had no result yet, is that of a running benchmark. */
typedef enum GoOpening {
    OPEN_NONE,
    OPEN_MENTIONED, /* a sentence began with it */
    OPEN_ANNOUNCED, /* it stood alone on a line, as with -v */
    OPEN_RUNNING,   /* it was padded for a result to follow */
} GoOpening;

bool go_is_name(const char *word);
const char *go_next_word(const char *word);
/* The number in a result's word. False when it holds none. */
bool go_read_value(double *value, const char *word);
/* Whether this is a package's last line, which begins with "ok" or "FAIL". */
bool go_is_trailer(const char *line);
/* Whether the runtime's report of a panic, a fatal error or a signal starts here. */
bool go_is_crash(const char *text);
/* Whether the word is only the start of one of the harness's units. */
bool go_is_cut_unit(const char *word);
/* A count of iterations, to which output may be glued, and then pairs of a value and a unit. */
bool go_is_result(const Strings *words, size_t count_at);
/* Whether the line starts with a name, a count and a value. */
bool go_starts_result(const char *line);
/* Where a name starts in the line of these words: first, or glued to output without a newline. */
const char *go_find_name(GoOpening *opening, const char *line, const Strings *words);

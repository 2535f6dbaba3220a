/* UTF-8 text, whatever the locale. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"
#include "base/text/character.h"

/*
 * The one sanitiser for text that people will see. Line breaks and tabs become spaces; other
 * controls, bidi overrides and invalid bytes become U+FFFD. With CHARSET_ASCII, our own symbols
 * get an ASCII spelling (an arrow is "->") and the rest become '?'.
 */
void text_sanitize(Buffer *out, const char *text, Charset charset);

/* A copy without the tokens that URLs in it hold, for whatever is shown or saved. */
const char *text_hide_tokens(Arena *arena, const char *text);

/* Terminal cells taken by sanitised text. */
size_t text_width(const char *text);
/* The length in bytes of the longest start that fits in `cells`; never splits a character. */
size_t text_fit(const char *text, size_t cells);
/* The same, but ends after a space where it can. Takes at least one character. */
size_t text_wrap(const char *text, size_t cells);

/* Copies as many whole characters as fit in `size` bytes, with the NUL. */
void text_copy(char *out, size_t size, const char *text);

const char *text_as_base64(Arena *arena, const char *text);

/* Orders "run2" before "run10". */
int text_compare_natural(const char *a, const char *b);
/* The same, for LIST_SORT on Strings. */
int text_compare_natural_items(const void *a, const void *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Moves past the word if the text starts with it, in any case. */
bool text_skip(const char **at, const char *word);
static inline const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

Strings text_split(Arena *arena, const char *text, char separator);
/* A name as our own are spelt: " Mem_Limit" and "mem limit" give "mem-limit". */
const char *text_as_keyword(Arena *arena, const char *text);
/* The index of `text` among `names`, or -1. */
int text_index(const char *text, const char *const *names, size_t count);
/* Whether `word` is among those of a list that starts and ends with a space. */
bool text_is_among(const char *word, const char *list);
/* The candidate fewest edits away, for "did you mean"; NULL when none is alike. */
const char *text_nearest(const char *text, const Strings *candidates);

/* The quoting rules of sh, without running one. */
#pragma once

#include "base/memory/buffer.h"
#include "base/memory/list.h"

/* Appends the words of `line`. Quotes and backslashes work; nothing is expanded. */
int shell_split(Strings *words, Arena *arena, const char *line, Error *error);
/* Appends `word`, quoted if it needs to be. */
void shell_quote(Buffer *out, const char *word);
/* Whether sh would do more with the line than split it into words and run the first. */
bool shell_is_needed(const char *line);

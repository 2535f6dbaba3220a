/* Tokens, header values and passwords, remembered so that no echo of them is ever shown. */
#pragma once

#include "base/memory/list.h"

/* A zeroed Secrets is empty. Free its arena when done. */
typedef struct Secrets {
    Arena arena;
    Strings values;
} Secrets;

/* Also remembers its longer parts, such as the token in "Bearer token" or in "name=token". */
void secrets_add(Secrets *secrets, const char *value);

/* A copy of a server's or a command's message, without any secret or long start of one. */
const char *secrets_hide(Arena *arena, const Secrets *secrets, const char *text);
/* The same for data, where a secret as short as "1" would match mostly by chance. */
const char *secrets_hide_long(Arena *arena, const Secrets *secrets, const char *text);

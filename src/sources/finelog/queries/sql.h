/* Values as SQL text. finelog's queries take no parameters. */
#pragma once

#include "base/memory/list.h"

const char *sql_text(Arena *arena, const char *text);
/* `column IN (...)` */
const char *sql_in(Arena *arena, const char *column, const char *const *texts, size_t count);
const char *sql_time(Arena *arena, double time);

/* Values as SQL text. finelog's queries take no parameters. */
#pragma once

#include "base/list.h"

const char *sql_text(Arena *arena, const char *text);
/* `execution_id IN (...)` */
const char *sql_id_in(Arena *arena, const char *const *ids, size_t count);
const char *sql_time(Arena *arena, double time);

/* Values as SQL text. finelog's queries take no parameters. */
#pragma once

#include "base/memory/list.h"

/* A regular expression for the time and the random digits that end an execution's id. */
#define SQL_STAMP "[0-9]{8}-[0-9]{6}-[0-9a-fA-F]+"

const char *sql_text(Arena *arena, const char *text);
/* `column IN (...)` */
const char *sql_in(Arena *arena, const char *column, const Strings *texts);
const char *sql_time(Arena *arena, double time);
/* The conditions joined by OR, as one term; NULL when there are none. */
const char *sql_any(Arena *arena, const Strings *conditions);
/* The condition that `column`, a log key or a task, is of this job or of a child of it. */
const char *sql_under(Arena *arena, const char *column, const char *job);

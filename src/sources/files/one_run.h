/* PATH@RUN: one of the runs that a file or a folder holds, such as a commit of a data.js. */
#pragma once

#include "sources/files/walk.h"

/* The file or folder on disk before the @; NULL when the text is no such thing. */
const char *one_run_holder(Arena *arena, const char *text);
/* A run is named in full, or by the start of its commit. */
int one_run_read(const Results **out, const FileAccess *access, const char *text, Error *error);

/* Reads Arrow's IPC stream format, as far as flat columns of numbers, times and text go. */
#pragma once

#include "sources/finelog/answer.h"

/* Checks every offset and length. Text is copied, and a NUL inside it becomes a space. */
int arrow_read(Answer *answer, const void *bytes, size_t length, Error *error);

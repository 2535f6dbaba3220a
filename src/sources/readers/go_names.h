/* What the parts of a Go benchmark's name mean, which the file's other names may have to tell. */
#pragma once

#include "sources/readers/reading.h"

/* Zeroed when empty. */
typedef struct GoNames {
    Strings all; /* as the harness printed them, each once */
    Map known;
    Map processor_counts; /* the endings of names that are such: "-8" */
} GoNames;

void go_names_add(GoNames *names, Arena *arena, const char *name);
/* Call it once all are added. Returns whether they have several counts of processors. */
bool go_names_settle(GoNames *names, Arena *arena);
/* The name's "-8" if that counts processors, or else its end. */
const char *go_processor_suffix(const GoNames *names, const char *name);
/* "Encode/format=json/big" is the benchmark "Encode/big" with the dimension format. */
void go_name_benchmark(SeriesName *name, Arena *arena, const char *text);

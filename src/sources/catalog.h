/* A source of named runs that are held in memory: the demo's, or a snapshot's arms. */
#pragma once

#include "sources/source.h"

typedef struct NamedRun {
    const char *name;
    const char *about;
    const Results *results;
    bool is_unlisted; /* it is found by its name alone */
} NamedRun;

typedef struct Catalog {
    Shared shared;
    const char *label;
    const char *argument;
    LIST(NamedRun) runs;
    Executions executions; /* all of the runs'; they can be asked for by id */
} Catalog;

/* Returns the run's results to fill in, or NULL when memory runs out. */
Results *catalog_add_run(Catalog *catalog, const char *name, const char *about);
/* Holds the catalog. */
int catalog_open(Source **out, const Catalog *catalog, Error *error);

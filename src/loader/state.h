/* Private to the loader. */
#pragma once

#include "loader/loader.h"
#include "loader/snapshot/snapshot.h"

/* Files that were read, kept until they change. */
typedef struct CachedRead {
    const char *key;
    uint64_t fingerprint;
    const void *object; /* Results or a Snapshot */
    bool is_in_use;
} CachedRead;

/* What a text stood for when it was first looked up. */
typedef struct Resolved {
    const char *text;
    Strings ids;
} Resolved;

struct Loader {
    Arena arena;
    Strings addresses;
    bool has_default_source;
    SourceOptions options;
    bool watches;

    bool is_open;
    LIST(Source *) sources;
    Strings source_files;
    Strings source_arguments; /* the addresses, without secrets */
    const char *sources_label;

    LIST(CachedRead) reads;
    LIST(Resolved) resolved;

    /* The last load. Its final executions are not fetched again. */
    const Evidence *evidence;
    size_t ingredients; /* how many of the objects that it holds came from the sources */

    const char *label;
    double poll_seconds;
};

#define POLL_FILES_SECONDS 1.0
#define POLL_RUNNING_SECONDS 3.0
#define POLL_SETTLING_SECONDS 5.0
#define POLL_SERVER_SECONDS 10.0

/* Asks for a reload at least this often. */
void loader_poll_every(Loader *loader, double seconds);
/* Opens the sources when they are first needed, and notes that this load depends on them. */
int loader_use_sources(Loader *loader, Error *error);
bool loader_is_server(const Source *source);
/* The same as loader_list_runs, but finding none is no error. */
int loader_gather_runs(RunList *list, Loader *loader, size_t pages, Error *error);

/* The results are borrowed until the end of the next load. */
int loader_read_paths(const Results **out, Loader *loader, const Strings *paths, Error *error);
int loader_read_snapshot(const Snapshot **out, Loader *loader, const char *path, Error *error);
void loader_forget_unused_reads(Loader *loader);
/* Standard input and pipes can be read only once. */
bool loader_is_stream(const char *path);

/* The parts of one trial that name executions, as ids, `job:` or `log:`. `found` holds them. */
int lookup_executions(Results *found, Loader *loader, const Strings *parts, Error *error);

/* An arm before its series are pooled. */
typedef struct Draft {
    Arm arm;
    const char *long_name; /* for when its name is another arm's too */
    LIST(const SeriesSet *) series;
} Draft;

/* Everything that the draft points to is held by `evidence`. */
int draft_resolve(Draft *draft, Evidence *evidence, Loader *loader, const char *text, Error *error);
/* Appends an arm for each value that the dimension takes in `whole`. */
int split_arm(Evidence *evidence, const Arm *whole, const char *dimension, Error *error);

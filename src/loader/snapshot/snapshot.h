/* Everything behind a comparison, in one versioned file. abscope(5) describes the format. */
#pragma once

#include "analysis/settings.h"
#include "base/memory/buffer.h"
#include "model/evidence.h"
#include "model/marks.h"
#include "sources/source.h"

#define SNAPSHOT_FORMAT "abscope-snapshot"
#define SNAPSHOT_VERSION 1

typedef struct Snapshot {
    Shared shared;
    const Evidence *evidence;
    Assignments settings;
    LIST(Mark) marks;
} Snapshot;

/* `marks` may be NULL. */
int snapshot_write(Buffer *out, const Evidence *evidence, const Settings *settings,
                   const Marks *marks, Error *error);

/* Looks at the name and the first bytes. */
bool snapshot_is_file(const char *path);
int snapshot_open(const Snapshot **out, const char *path, Error *error);
/* `path` is only recorded, and named in errors. */
int snapshot_parse(const Snapshot **out, const char *path, const char *text, size_t length,
                   Error *error);

/* Applies the saved settings and adds the saved marks; `marks` may be NULL. */
int snapshot_restore(Settings *settings, Marks *marks, const Snapshot *snapshot, Error *error);

/* Its arms become runs, by name, and their executions can be asked for by id. */
int snapshot_as_source(Source **out, const Snapshot *snapshot, const char *path, Error *error);
void snapshot_arm_results(Results *results, const Arm *arm, const char *path);

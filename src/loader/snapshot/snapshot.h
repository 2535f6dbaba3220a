/* Everything behind a comparison, in one versioned file. */
#pragma once

#include "loader/snapshot/document.h"
#include "sources/source.h"

/* Looks at the name and the first bytes. */
bool snapshot_is_file(const char *path);
int snapshot_open(const Snapshot **out, const char *path, Error *error);
/* Applies the saved settings and adds the saved marks; `marks` may be NULL. */
int snapshot_restore(Settings *settings, Marks *marks, const Snapshot *snapshot, Error *error);

/* Its arms become runs, by name, and their executions can be asked for by id. */
int snapshot_as_source(Source **out, const Snapshot *snapshot, const char *path, Error *error);
void snapshot_arm_results(Results *results, const Arm *arm, const char *path);

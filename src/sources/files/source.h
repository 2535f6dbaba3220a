/* Files, folders and archives as a source of runs. */
#pragma once

#include "sources/source.h"

/*
 * One source over all the paths. Its runs are a folder's children that hold results, which
 * fetch_named reads by their Run.name or Run.arm, and the executions in exported rows, searched two
 * levels deep. It reads files again only when they have changed. It reads nothing yet.
 */
int files_open(Source **out, const Strings *paths, const SourceOptions *options, Error *error);

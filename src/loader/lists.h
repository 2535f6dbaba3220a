/* Lists the runs and the jobs of a loader's sources. */
#pragma once

#include "model/job_list.h"

struct Loader;

/* The newest `pages` pages of runs, newest first. Finding none is an error, except on a server. */
int loader_list_runs(const RunList **out, struct Loader *loader, size_t pages, Error *error);
/*
 * The newest `pages` pages of jobs. With a `search`, those whose name, or an id of whose
 * executions, holds that text in any capitals, however old they are. Finding none is no error.
 */
int loader_list_jobs(const JobList **out, struct Loader *loader, const char *search, size_t pages,
                     Error *error);

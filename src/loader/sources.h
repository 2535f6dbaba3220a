/* Opens a loader's sources, and gathers their runs. */
#pragma once

#include "loader/state.h"
#include "model/job_list.h"

/* Opens the sources when they are first needed, and notes that this load depends on them. */
int loader_use_sources(Loader *loader, Error *error);
bool loader_is_server(const Source *source);
/* The same as loader_list_runs, but finding none is no error. */
int loader_gather_runs(RunList *list, Loader *loader, size_t pages, Error *error);
int loader_gather_jobs(JobList *list, Loader *loader, const char *search, size_t pages,
                       Error *error);

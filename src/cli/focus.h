/* Finds the treatment, and the table or pane, that --treatment, --under, --pane and --shard name.
 */
#pragma once

#include "loader/loader.h"
#include "report/request.h"

/* Sets the index of the treatment with this name; NULL leaves all of them. */
int focus_choose_treatment(Report *report, const char *name, Error *error);

/*
 * Builds the table or pane that the report's focus leads to, if it has one. The caller releases
 * both. `loader` fetches a shard's samples and logs.
 */
int focus_follow(Report *report, Loader *loader, Error *error);
